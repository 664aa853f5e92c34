// The diff review: comments on lines, moving among lines by keyboard, and following the author's commits.
import { isComposing, on, parse } from "./dom.js";

const LINE = ".diff-row > button";

const signOf = (row) => (row.matches(".added") ? "+" : row.matches(".removed") ? "-" : " ");

/** The last of a row and what follows it that matches `below`. */
function endOf(row, below) {
  let last = row;
  while (last.nextElementSibling?.matches(below)) last = last.nextElementSibling;
  return last;
}

on("click", LINE, (button) => {
  const row = button.parentElement;
  let last = endOf(row, ".diff-comment");
  if (!last.matches("form")) {
    const form = row.closest("[data-review]").querySelector("[data-comment-form]").content.firstElementChild.cloneNode(true);
    form.elements.path.value = row.closest("[data-path]").dataset.path;
    form.elements.line.value = button.dataset.line;
    form.elements.quote.value = signOf(row) + row.querySelector("code").textContent;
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

/** Those from other browsers. A file that is not loaded yet will come with its own. */
function showNewComments(review) {
  if (review.querySelector("form.diff-comment.htmx-request")) return; // its answer is among them
  for (const { dataset } of review.querySelectorAll("[data-new-comment]")) {
    const comment = parse(dataset.newComment).firstElementChild;
    const lines = review.querySelectorAll(`.diff-file[data-path="${CSS.escape(dataset.path)}"] [data-line="${dataset.line}"]`);
    if (lines.length && !document.getElementById(comment.id)) endOf([...lines].at(-1).parentElement, "article").after(comment);
  }
}

on("click", "[data-show-latest]", showLatest);
on("live:updated", ".review-latest", (notice) => {
  const review = notice.closest("[data-review]");
  showNewComments(review);
  const inUse = review.querySelector("form.diff-comment, input:focus") || review.parentElement.scrollTop > 0;
  if (notice.querySelector("[data-show-latest]") && !inUse) showLatest(notice);
});
