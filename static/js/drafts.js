// What is typed into a field with `data-draft="name"` is kept until its form has been sent.
import { on, onPageChange } from "./dom.js";
import { onMemoryChange, recall, remember } from "./memory.js";

const restored = new WeakSet();
const nameOf = (field) => `draft.${field.dataset.draft}`;
const fields = (root = document) => [...root.querySelectorAll("[data-draft]")];
const keep = (field) => remember(field, nameOf(field), field.value === field.defaultValue ? "" : field.value);

function restore(field) {
  const draft = recall(field, nameOf(field));
  restored.add(field);
  field.value = draft ?? field.defaultValue;
  field.toggleAttribute("data-edited", Boolean(draft));
}

on("input", "[data-draft]", (field) => {
  restored.add(field);
  keep(field);
});
onPageChange(() => fields().filter((field) => !restored.has(field) && recall(field, nameOf(field))).forEach(restore));
onMemoryChange(() => fields().filter((field) => field !== document.activeElement || !document.hasFocus()).forEach(restore));

// After requests.js, which has emptied the form but for what was typed meanwhile.
on("htmx:after:request", "form", (form, { detail: { ctx } }) => {
  if (ctx.sourceElement !== form || ctx.response.status >= 400) return;
  for (const field of fields(form)) {
    if (form.matches("[data-reset]")) keep(field);
    else remember(field, nameOf(field), "");
  }
});
