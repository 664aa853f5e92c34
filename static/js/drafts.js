// What is entered in a form is kept until the form has been sent, whatever closes, swaps or reloads it.
//
// Every named field of a form with `hx-post` is kept, for as long as the browser's tab lives.
//
//   data-draft="name"        on a field: keep it with its task instead, for every tab and after the browser is closed
//   data-draft-scope="Ann"   on a form or a part of one: keep a separate draft for each value
//   data-no-draft            on a form or a field: ask afresh each time
import { on, onPageChange } from "./dom.js";
import { inBrowser, inTab, keyOf, onMemoryChange } from "./memory.js";

const FIELD = "[data-draft], form[hx-post] :is(input, textarea, select)[name]:not([type=hidden], [type=password], [type=file], [data-no-draft], [data-no-draft] *)";
const notice = document.getElementById("draft-template");
const seen = new WeakMap(); // a field, and its key when it was last looked at
const seenForms = new WeakSet();
const notices = new WeakMap();

const fields = (root = document) => [...root.querySelectorAll(FIELD)];
const isShared = (field) => "draft" in field.dataset;
const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
const storeOf = (field) => (isShared(field) ? inBrowser : inTab);
const formKey = (form) => `jaw.form.${form.getAttribute("hx-post")}|${form.dataset.draftScope ?? ""}|`;

function fieldKey(field) {
  if (isShared(field)) return keyOf(field, `draft.${field.dataset.draft}`);
  const scope = field.closest("[data-draft-scope]")?.dataset.draftScope;
  return formKey(field.form) + [scope, field.name, field.type === "checkbox" ? field.value : ""].join("|");
}

// A radio button stands for its group.
function valueOf(field) {
  if (field.type === "radio") return field.form.elements[field.name].value;
  return isTicked(field) ? field.checked : field.value;
}

function savedValueOf(field) {
  if (field.type === "radio") return fields(field.form).find((each) => each.name === field.name && each.defaultChecked)?.value;
  if (field.options) return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
  return isTicked(field) ? field.defaultChecked : field.defaultValue;
}

/** `over` is what was saved when this was entered. */
function keep(field) {
  const [value, over] = [valueOf(field), savedValueOf(field)];
  seen.set(field, fieldKey(field));
  if (isShared(field)) inBrowser.write(fieldKey(field), value !== over && value);
  else inTab.write(fieldKey(field), value !== over && { value, over });
}

function draftOf(field) {
  const kept = storeOf(field).read(fieldKey(field));
  return kept && isShared(field) ? { value: kept } : kept;
}

/** Returns whether the field took the value: a choice may be gone. */
function put(field, value) {
  if (field.disabled || (field.options && ![...field.options].some((option) => option.value === value))) return false;
  if (field.type === "radio" && field.value !== value) return false;
  if (isTicked(field)) field.checked = value !== false;
  else field.value = value;
  field.toggleAttribute("data-edited", value !== savedValueOf(field));
  return true;
}

/** Let whatever depends on a field follow it, once htmx has set its listeners. */
function announce(field) {
  setTimeout(() => ["change", "restored"].forEach((type) => field.dispatchEvent(new Event(type, { bubbles: true }))));
}

function restore(field) {
  const isNew = !seen.has(field);
  seen.set(field, fieldKey(field));
  // The server has sent back a form that it did not save.
  if (isNew && field.hasAttribute("data-edited") && !isShared(field)) return inTab.write(fieldKey(field), { value: valueOf(field) });
  const draft = draftOf(field);
  if (!draft || draft.value === savedValueOf(field) || !put(field, draft.value)) return;
  if (isShared(field) || field.closest(".composer")) return;
  field.closest("details")?.toggleAttribute("open", true);
  announce(field);
  if (!seenForms.has(field.form)) explain(field, draft);
}

/** Say that the form differs from what is saved, and what saving it would replace. */
function explain(field, { over }) {
  if (!notices.has(field.form)) notices.set(field.form, notice.content.firstElementChild.cloneNode(true));
  if (over === undefined || over === savedValueOf(field)) return;
  const label = field.labels[0]?.querySelector("span") ?? field.labels[0];
  const words = { field: label?.textContent.trim() ?? field.name, value: savedValueOf(field) };
  const line = document.createElement("p");
  line.textContent = notice.dataset.textChanged.replace(/\{(\w+)\}/g, (_all, name) => words[name]);
  notices.get(field.form).classList.add("amber");
  notices.get(field.form).querySelector(".grow").append(line);
}

function forget(form) {
  for (const key of inTab.keys(formKey(form))) inTab.write(key, undefined);
  notices.get(form)?.remove();
  notices.delete(form);
}

on("input", FIELD, keep);
onPageChange(() => {
  for (const field of fields()) if (seen.get(field) !== fieldKey(field)) restore(field);
  for (const form of document.querySelectorAll("form[hx-post]")) {
    seenForms.add(form);
    // Again after each live update, which knows nothing of it.
    if (notices.get(form)?.isConnected === false) (form.querySelector(".dialog-body, .flyout-body") ?? form).prepend(notices.get(form));
  }
});
onMemoryChange(() => {
  const idle = fields().filter((field) => isShared(field) && (field !== document.activeElement || !document.hasFocus()));
  for (const field of idle) put(field, draftOf(field)?.value ?? field.defaultValue);
});

on("click", "[data-drop-draft]", ({ form }) => {
  const edited = fields(form).filter((field) => field.hasAttribute("data-edited"));
  forget(form);
  form.reset();
  edited.filter(isShared).forEach(keep);
  edited.forEach(announce);
  edited[0]?.focus();
});

// The form may have left the page by the time of the answer, and its task with it.
const sending = new WeakMap();
on("htmx:config:request", "form", (form, { detail: { ctx } }) => {
  if (ctx.sourceElement === form) sending.set(ctx, fields(form).map((field) => [field, fieldKey(field)]));
});
// After requests.js, which has emptied the form but for what was typed meanwhile.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (!sending.has(ctx) || ctx.response.status >= 400) return;
  forget(ctx.sourceElement);
  for (const [field, key] of sending.get(ctx)) {
    if (field.isConnected && ctx.sourceElement.matches("[data-reset]")) keep(field);
    else storeOf(field).write(key, undefined);
  }
});
