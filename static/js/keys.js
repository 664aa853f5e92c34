// `data-key="c"` makes a key click or focus its element. Esc clicks the first `data-escape`.
import { isComposing, on } from "./dom.js";

const FIELD = "input, textarea, select";

/** On a Korean layout the C key types another letter. */
export const keyOf = (event) => (/^[\x20-\x7e]+$/.test(event.key) ? event.key : event.code.replace("Key", "").toLowerCase());

on("keydown", FIELD, (field, event) => {
  if (event.key !== "Enter" || isComposing(event) || event.defaultPrevented) return;
  const sends = field.matches("[data-enter-sends]");
  if (!(event.ctrlKey || event.metaKey || (sends && !event.shiftKey))) return;
  event.preventDefault();
  if (!sends || field.value.trim()) field.form?.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open], :popover-open")) return;
  const field = event.target.closest(`:is(${FIELD}):not([type=checkbox], [type=radio])`);
  if (event.key === "Escape") {
    // The first Esc only leaves a field, so that it never throws away what was typed there.
    if (field?.value && field.hasAttribute("data-edited")) field.blur();
    else document.querySelector("[data-escape]")?.click();
    return;
  }
  if (field) return;
  const target = document.querySelector(`[data-key="${CSS.escape(keyOf(event))}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches(FIELD)) target.focus();
  else target.click();
});
