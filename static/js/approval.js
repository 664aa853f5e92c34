// An approval is for what the user was shown. Whoever has read an older diff is led to the new one first.
import { on, onPageChange } from "./dom.js";
import { onMemoryChange, recall } from "./memory.js";

export const commitOf = (version) => version?.split("-")[0];

/** The commit of the task's diff that is on this page, else of the last one that this browser showed. */
function commitSeen(element) {
  const { memory } = element.closest("[data-memory]").dataset;
  const onScreen = document.querySelector(`[data-memory="${memory}"] #review`)?.dataset.version;
  return commitOf(onScreen || recall(element, "seen")?.latest);
}

export const versionShown = (card) => commitSeen(card) ?? card.dataset.version;

export function offerApprovals() {
  for (const approval of document.querySelectorAll("[data-approves]")) {
    const seen = commitSeen(approval);
    const stale = Boolean(seen) && seen !== approval.dataset.approves;
    approval.querySelector("button").toggleAttribute("hidden", stale);
    approval.querySelector("a").toggleAttribute("hidden", !stale);
  }
}

on("htmx:config:request", "#boss", (form, event) => {
  const card = document.getElementById(`card-${/^\s*\/approve\s+#?(\d+)\s*$/i.exec(form.elements.text.value)?.[1]}`);
  if (card) event.detail.ctx.request.body.set("version", versionShown(card));
});

onPageChange(offerApprovals, ["data-approves", "hidden"]);
onMemoryChange(offerApprovals);
