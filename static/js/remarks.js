// Comments that are not sent yet. The browser keeps each as { id, path, line, quote, above, text, typing }:
// `text` is what the review holds, and `typing` what its open form holds. Each shows under its line or, while that
// is not on the page, in the list above the composer.
import { placeOf, rowAt, threadOf } from "./diff-lines.js";
import { isComposing, on, onPageChange } from "./dom.js";
import { onMemoryChange, recall, recallAll, remember } from "./memory.js";

const pane = document.getElementById("pane");
const sending = new WeakMap();

const remarks = () => recallAll(pane, "remark.");
const elementOf = (id) => document.getElementById(`remark-${id}`);
const remarkAt = (inside) => recall(pane, `remark.${inside.closest("[data-remark-id]").dataset.remarkId}`);
const isTyping = (remark) => remark.typing !== undefined;
// A form that was only opened is of no use after a reload, or in another tab.
const isWorthShowing = (remark) => remark.text || remark.typing || elementOf(remark.id);

function store(remark, changes) {
  const changed = { ...remark, ...changes };
  remember(pane, `remark.${remark.id}`, (changed.text || isTyping(changed)) && changed);
  return changed;
}

function build(remark) {
  const kind = isTyping(remark) ? "typing" : "gathered";
  const element = pane.querySelector(`template[data-remark=${kind}]`).content.firstElementChild.cloneNode(true);
  element.id = `remark-${remark.id}`;
  element.dataset.remarkId = remark.id;
  element.querySelector("[data-place]").textContent = `${remark.path}:${remark.line}`;
  element.querySelector("pre").textContent = remark.quote.slice(1);
  return element;
}

function show(remark, list) {
  let element = elementOf(remark.id);
  if (element?.matches("form") !== isTyping(remark)) {
    const fresh = build(remark);
    if (element) element.replaceWith(fresh);
    else list.append(fresh);
    htmx.process((element = fresh));
  }
  const [field, text] = [element.querySelector("textarea"), element.querySelector(".as-typed")];
  if (field && field.value !== remark.typing) field.value = remark.typing;
  if (text && text.textContent !== remark.text) text.textContent = remark.text;
  field?.toggleAttribute("data-edited", true);
  const row = element.parentElement === list && !element.matches(":focus-within") && rowAt(remark);
  if (row) threadOf(row).at(-1).after(element);
  return element;
}

function showAll() {
  const tray = pane.querySelector(".gathered");
  if (!tray) return;
  const [all, list] = [remarks().filter(isWorthShowing), tray.querySelector(".gathered-list")];
  const shown = all.map((remark) => show(remark, list));
  for (const element of pane.querySelectorAll("[data-remark-id]")) if (!shown.includes(element)) element.remove();
  const counts = {
    gathered: all.filter((remark) => remark.text).length,
    unfinished: all.filter((remark) => remark.typing && remark.typing !== remark.text).length,
  };
  for (const [name, count] of Object.entries(counts)) {
    const number = tray.querySelector(`[data-count=${name}]`);
    if (number.textContent !== String(count)) number.textContent = count;
    number.closest(".count, .badge").hidden = !count;
  }
  for (const each of tray.querySelectorAll("[data-send-review]")) each.hidden = !counts.gathered;
  tray.querySelector("[data-some-in-diff]").hidden = list.childElementCount === all.length;
  tray.hidden = !counts.gathered && !counts.unfinished && !list.childElementCount;
}

function startTyping(remark) {
  show(store(remark, { typing: remark.typing ?? remark.text }), pane.querySelector(".gathered-list"));
  showAll();
  elementOf(remark.id).querySelector("textarea").focus();
}

/** Close or drop a remark, and leave the focus near where it was. */
function close(inside, changes) {
  const remark = remarkAt(inside);
  const line = inside.closest(".diff") && rowAt(remark)?.firstElementChild;
  store(remark, { typing: undefined, ...changes });
  showAll();
  (line || elementOf(remark.id)?.querySelector("[data-edit]") || pane.querySelector(".pane-reply textarea")).focus();
}

on("click", ".diff-row > button", ({ parentElement: row }) => {
  const form = threadOf(row).find((each) => each.matches("form"));
  const id = `${Date.now()}-${Math.random().toString(36).slice(2, 8)}`;
  startTyping(form ? remarkAt(form) : { id, ...placeOf(row), text: "" });
});
on("input", "form.diff-comment textarea", (field) => {
  store(remarkAt(field), { typing: field.value });
  showAll();
});
on("submit", "form.diff-comment", (form, event) => {
  event.preventDefault();
  close(form, { text: remarkAt(form).typing.trim() });
});
on("keydown", "form.diff-comment", (form, event) => {
  if (event.key !== "Escape" || isComposing(event) || remarkAt(form).typing !== remarkAt(form).text) return;
  event.preventDefault();
  close(form);
}, true);
on("click", ".diff-comment [data-cancel]", (button) => close(button));
on("click", ".diff-comment [data-drop]", (button) => close(button, { text: "" }));
on("click", ".diff-comment [data-edit]", (button) => startTyping(remarkAt(button)));
on("click", "[data-send-now]", ({ form }) => form.reportValidity() && form.dispatchEvent(new Event("send")));

// The composer sends the whole review, and a comment's own form only that comment. An open edit goes as it reads.
on("htmx:config:request", ".pane-reply, form.diff-comment", (form, event) => {
  const chosen = form.matches(".pane-reply") ? remarks().filter((remark) => remark.text) : [remarkAt(form)];
  const sent = chosen.map((remark) => ({ ...remark, text: remark.typing?.trim() || remark.text }));
  if (event.defaultPrevented) return;
  event.detail.ctx.request.body.set("comments", JSON.stringify(sent));
  // The pane may show another task by the time of the answer.
  const owner = document.createElement("i");
  owner.dataset.memory = pane.dataset.memory;
  sending.set(event.detail.ctx, () => {
    for (const { id } of sent) remember(owner, `remark.${id}`, undefined);
  });
});
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (!sending.has(ctx) || ctx.response.status >= 400) return;
  sending.get(ctx)();
  setTimeout(showAll); // the form is still needed for the answer's events
});

onMemoryChange(showAll);
// Only new rows, or a new pane, can give a remark another place.
let seen = [];
onPageChange(() => {
  const now = [pane.querySelector(".gathered"), pane.querySelector("#review"), pane.querySelectorAll(".diff-row").length];
  if (now.some((each, index) => each !== seen[index])) showAll();
  seen = now;
});
