// The merge dialog: a change of choice asks again what the chosen tasks need.
import { on } from "./dom.js";

const boxes = (form) => [...form.querySelectorAll("[type=checkbox][name=task]")];

function markAll(form) {
  const all = form.querySelector("[data-choose-all]");
  if (all) all.checked = boxes(form).every((box) => box.checked);
}

on("change", ".leaving [type=checkbox]", (changed) => {
  const { form } = changed;
  if (changed.matches("[data-choose-all]")) for (const box of boxes(form)) box.checked = changed.checked;
  markAll(form);
  form.querySelector(".forecast button").disabled = true;
  form.querySelector(".forecast [hx-get]").dispatchEvent(new Event("chosen"));
});
on("htmx:after:settle", "#dialog", (dialog) => dialog.querySelector(".leaving") && markAll(dialog));
