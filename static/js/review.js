// The diff review: comments on lines, moving among lines by keyboard, and following the author's commits.
import { isComposing, on } from "./dom.js";

const LINE = ".diff-row > button";

on("click", LINE, (button) => {
  const row = button.parentElement;
  let last = row;
  while (last.nextElementSibling?.matches(".diff-comment")) last = last.nextElementSibling;
  if (!last.matches("form")) {
    const form = row.closest("[data-review]").querySelector("[data-comment-form]").content.firstElementChild.cloneNode(true);
    form.elements.path.value = row.closest("[data-path]").dataset.path;
    form.elements.line.value = button.dataset.line;
    form.elements.removed.value = row.matches(".removed") ? `-${row.querySelector("code").textContent}` : "";
    last.after(form);
    htmx.process(form);
    last = form;
  }
  last.elements.text.focus();
});

function discard(form) {
  let row = form;
  while (!row.matches(".diff-row")) row = row.previousElementSibling;
  form.remove();
  row.querySelector("button").focus();
}

on("click", ".diff-comment [data-discard]", (button) => discard(button.form));
on("keydown", "form.diff-comment", (form, event) => {
  if (event.key !== "Escape" || isComposing(event) || form.elements.text.value) return;
  event.preventDefault();
  discard(form);
}, true);

// A file is one stop for Tab; the arrows move within it.
on("keydown", LINE, (button, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const lines = [...button.closest(".diff").querySelectorAll(LINE)];
  lines[lines.indexOf(button) + step]?.focus();
});

on("click", "[data-jump]", ({ dataset }) => {
  const file = document.querySelector(`.diff-file[data-path="${CSS.escape(dataset.jump)}"]`);
  file.open = true;
  file.scrollIntoView();
  file.querySelector("summary").focus();
});

const showLatest = (inside) => inside.closest("[data-review]").dispatchEvent(new Event("outdated"));

on("click", "[data-show-latest]", showLatest);
on("live:updated", ".review-latest", (notice) => {
  const review = notice.closest("[data-review]");
  const inUse = review.querySelector("form.diff-comment, input:focus") || review.parentElement.scrollTop > 0;
  if (notice.querySelector("[data-show-latest]") && !inUse) showLatest(notice);
});
