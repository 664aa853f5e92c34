// The conversation opens at the newest and follows it, for as long as the user has not scrolled away.
import { on, onPageChange } from "./dom.js";
import { markPlace } from "./scroll.js";

const AT_END = 24;
const pane = document.getElementById("pane");
const resized = new ResizeObserver(settle);
const touched = new WeakSet();
let scroller;
let following;
let lastTop;
let restore;

const mark = () => (restore = markPlace(scroller, scroller.querySelectorAll(".moment")));

function follow(wanted) {
  following = wanted;
  scroller.querySelector(".to-newest").hidden = wanted || scroller.scrollHeight <= scroller.clientHeight;
  mark();
}

function settle() {
  if (!scroller) return;
  if (following) scroller.scrollTop = scroller.scrollHeight;
  else restore();
  lastTop = scroller.scrollTop;
}

onPageChange(() => {
  const found = pane.querySelector(".conversation");
  if (found === scroller) return;
  resized.disconnect();
  if (!(scroller = found)) return;
  for (const box of [scroller, scroller.firstElementChild]) resized.observe(box);
  follow(true);
  settle();
});

// Content that grows also leaves the end out of sight. Only a move upwards is the user's leaving.
on("scroll", ".conversation", (box, event) => {
  if (event.target !== box) return;
  const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < AT_END;
  follow(atEnd || (following && box.scrollTop >= lastTop));
  lastTop = box.scrollTop;
}, true);

// What is being unfolded stays under the pointer, and stays unfolded.
on("click", ".conversation :is(summary, .show-earlier)", (control) => {
  touched.add(control.closest(".timeline-run") ?? control);
  follow(false);
});
on("toggle", ".timeline-run", () => {
  if (scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < AT_END) follow(true);
}, true);

function toNewest() {
  if (!scroller) return;
  follow(true);
  settle();
}

on("click", ".to-newest button", () => {
  scroller.focus({ preventScroll: true });
  toNewest();
});
on("submit", ".pane-reply", toNewest, true);

// A run that has ended folds away behind its answer, unless the user is reading it.
let current = [];
pane.addEventListener("live:updating", (event) => {
  if (event.target === pane) current = [...pane.querySelectorAll(".timeline-run[data-current]")];
});
pane.addEventListener("live:updated", (event) => {
  if (event.target !== pane) return;
  for (const run of current.filter((each) => following && !each.matches("[data-current]"))) {
    const isRead = touched.has(run) || run.matches(":focus-within, :has(.transcript-latest:not([hidden]))");
    if (!isRead) run.open = false;
  }
  if (scroller?.isConnected) settle();
});
