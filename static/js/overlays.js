// Dialogs, menus and folds.
import { on } from "./dom.js";
import { toast } from "./toasts.js";

const GAP = 4;
const MARGIN = 8;
const dialog = document.getElementById("dialog");
let opener;

dialog.addEventListener("htmx:after:settle", (event) => {
  if (event.target === dialog && !dialog.open) dialog.showModal();
});
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
on("click", "[data-open]", (button) => document.querySelector(button.dataset.open).showModal());
on("click", "dialog [data-close]", (button) => button.closest("dialog").close());

on("click", "[popovertarget]", (button) => (opener = button), true);
on("beforetoggle", ".menu", (menu, event) => {
  if (event.newState === "open") requestAnimationFrame(() => place(menu, opener));
}, true);

function place(menu, anchor) {
  const box = anchor.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = menu;
  const left = box.left + width + MARGIN < innerWidth ? box.left : box.right - width;
  const top = box.bottom + height + MARGIN < innerHeight ? box.bottom + GAP : box.top - height - GAP;
  Object.assign(menu.style, { left: `${Math.max(MARGIN, left)}px`, top: `${Math.max(MARGIN, top)}px` });
  if (anchor.matches(":focus-visible, .card:has(:focus-visible) *")) items(menu)[0]?.focus();
}

const items = (menu) => [...menu.querySelectorAll("a, button")].filter((item) => item.offsetParent);

on("click", ".menu :is(a, button)", (item) => item.closest(".menu").hidePopover());
on("keydown", ".menu", (menu, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const all = items(menu);
  all.at((all.indexOf(document.activeElement) + step) % all.length).focus();
});

// The browser cannot point at a mistake in a closed fold, and would refuse the form without a word.
on("invalid", "details:not([open]) *", (field) => {
  for (let fold; (fold = field.closest("details:not([open])")); ) fold.open = true;
}, true);

// The first click of two may put another button under the pointer, such as the next task's Approve.
let clicked;
document.addEventListener("click", (event) => {
  if (!event.isTrusted) return;
  const deed = event.target.closest("button[hx-post]")?.getAttribute("hx-post");
  if (event.detail < 2) clicked = deed;
  else if (deed && deed !== clicked) event.stopPropagation();
}, true);

/** As if it were typed. */
export function fill(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

on("click", "[data-fill]", (item) => fill(document.querySelector(item.dataset.fill), item.value));
on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(button.dataset.copy);
  toast(document.body.dataset.textCopied);
});
