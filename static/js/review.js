// The Changes and Files tabs: moving among lines by keyboard, others' comments, and the author's later commits.
import { commitOf, offerApprovals } from "./approval.js";
import { rowAt, threadOf } from "./diff-lines.js";
import { on, onPageChange, parse } from "./dom.js";
import { recall, remember } from "./memory.js";

const LINE = ".diff-row > button";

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

/** Without a version, it loads the newest. */
function load(review, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  htmx.ajax("GET", `${review.dataset.url}?${new URLSearchParams(given)}`, { source: review, target: review, swap: "outerHTML" });
}

// The browser remembers the `latest` version that it showed, and the one `before` that.
let look = {};

function noteTheLook(review) {
  const { url, version, since } = review.dataset;
  const isNew = version && (look.url !== url || look.version !== version);
  const { latest, before } = recall(review, "seen") ?? {};
  const earlier = isNew ? (commitOf(latest) === commitOf(version) ? before : latest) : look.before;
  look = { review, url, version, before: version && (since || earlier) };
  if (isNew || !version) remember(review, "seen", version && { latest: version, before: look.before });
  review.querySelector(".review-span").hidden = !look.before;
  offerApprovals();
  if (asksForNew() && version && latest) load(review, { version, since: latest });
}

/** An address with `new` opens the tab on what is new, once. */
function asksForNew() {
  const address = new URL(location);
  if (!address.searchParams.has("new")) return false;
  address.searchParams.delete("new");
  history.replaceState(null, "", address);
  return true;
}

onPageChange(() => {
  const review = document.getElementById("review");
  if (review && review !== look.review) noteTheLook(review);
});

on("click", "[data-span]", (button) => {
  const review = button.closest("[data-review]");
  load(review, { version: review.dataset.version, since: button.dataset.span === "new" && look.before });
});

on("click", "#pane [data-show-new]", (control, event) => {
  const review = control.closest("[data-review]") ?? document.getElementById("review");
  if (!review) return;
  event.preventDefault();
  load(review, { since: review.dataset.version });
}, true);

/** A file that is not loaded yet will come with its own. */
function showNewComments(review) {
  for (const { dataset } of review.querySelectorAll("[data-new-comment]")) {
    const comment = parse(dataset.newComment).firstElementChild;
    if (document.getElementById(comment.id)) continue;
    const row = rowAt({ ...dataset, line: Number(dataset.line), above: dataset.above.split("\n").slice(0, -1) });
    if (row) threadOf(row).findLast((each) => !each.matches("[data-remark-id]")).after(comment);
  }
}

// A diff is never swapped under its reader, who might then approve what they have not read.
on("live:updated", ".review-latest", (notice) => {
  const review = notice.closest("[data-review]");
  showNewComments(review);
  const inUse = review.dataset.version || review.querySelector("input:focus") || review.parentElement.scrollTop > 0;
  if (notice.querySelector("[data-show-new]") && !inUse) load(review);
});
