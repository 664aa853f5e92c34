// Keeps elements current. An element with an id says what refreshes it:
//
//   data-live="team.3:task,tasks panel"   topics, each with the kinds that matter (all, if none is named)
//   data-live-url="/fragment/"            answers with an element of the same id; by default the page's own URL
//   data-live-also="one two"              other elements to take from the same answer
//   data-live-id="12"                     ignore messages about any other id
//   data-live-every="1000"                the least pause between fetches, in ms
//   data-live-vital                       when its URL is gone, reload the page, which then says so
//
// Inside it, whatever has `data-keep` is left alone, and nothing changes while anything has `data-hold`.
// It gets the events `live:message` (cancel it to skip the fetch), `live:updating` and `live:updated`.
import { coalesced, fetchText, onPageChange, parse } from "./dom.js";
import { follow, listen } from "./socket.js";

const DEFAULT_PAUSE = 150;
const REST_RATIO = 3;
const REPLAY_WINDOW = 3000;

const refreshers = new WeakMap();
const known = new WeakMap();
const recent = new Map();
let updating = false;

function interests(element) {
  return element.dataset.live.split(/\s+/).filter(Boolean).map((entry) => {
    const [topic, kinds] = entry.split(":");
    return { topic, kinds: kinds?.split(",") };
  });
}

function concerns(element, message) {
  const { liveId } = element.dataset;
  if (liveId && "id" in message && String(message.id) !== liveId) return false;
  return interests(element).some(
    ({ topic, kinds }) => topic === message.topic && (message.resync || !kinds || kinds.includes(message.kind)),
  );
}

function deliver(element, message) {
  if (!concerns(element, message)) return;
  const event = new CustomEvent("live:message", { detail: message, bubbles: true, cancelable: true });
  if (element.dispatchEvent(event)) refresh(element);
}

const urlOf = (element) => element.dataset.liveUrl ?? location.href;
const isHeld = (element) => element.matches("[data-hold], :has([data-hold])");

export function refresh(element) {
  if (!refreshers.has(element)) {
    const pause = Number(element.dataset.liveEvery ?? DEFAULT_PAUSE);
    refreshers.set(element, coalesced(() => update(element), pause, REST_RATIO));
  }
  refreshers.get(element)();
}

async function update(element) {
  if (!element.isConnected) return;
  if (isHeld(element)) return refresh(element);
  const url = urlOf(element);
  const html = await fetchText(url).catch((error) => {
    if (error.status === 404 && "liveVital" in element.dataset) location.reload();
    throw error;
  });
  if (isHeld(element) || url !== urlOf(element)) return refresh(element);
  if (!element.isConnected) return;
  const answer = parse(html);
  for (const id of [element.id, ...(element.dataset.liveAlso?.split(" ") ?? [])]) {
    const [old, fresh] = [document.getElementById(id), answer.getElementById(id)];
    if (old && fresh) morph(old, fresh);
  }
}

/** Make `element` like `fresh`, except for what the user has typed, opened or focused. */
export function morph(element, fresh) {
  for (const root of [element, fresh]) {
    for (const field of root.querySelectorAll("[autofocus]")) field.removeAttribute("autofocus");
  }
  const focused = document.activeElement;
  element.dispatchEvent(new CustomEvent("live:updating", { bubbles: true }));
  updating = true;
  htmx.swap({ sourceElement: element, target: element, swap: "outerMorph", text: fresh.outerHTML });
  updating = false;
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
  element.dispatchEvent(new CustomEvent("live:updated", { bubbles: true }));
}

function isInUse(node) {
  if (node.matches("[data-keep], :popover-open")) return true;
  if (!node.matches("input, textarea, select")) return false;
  // The value that a field first showed stays with it, so that a save can tell who changed what.
  if (node.name.startsWith("initial-")) return isInUse(node.form.elements[node.name.slice("initial-".length)]);
  return node === document.activeElement || node.hasAttribute("data-edited");
}

htmx.registerExtension("live", {
  htmx_before_morph_node: (node) => !(updating && isInUse(node)),
  htmx_before_morph_attr: (node, { attrName }) => !(updating && attrName === "open"),
});

document.addEventListener("input", (event) => event.target.toggleAttribute("data-edited", true));
document.addEventListener("reset", (event) => {
  for (const field of event.target.elements) field.removeAttribute("data-edited");
});

const liveElements = () => [...document.querySelectorAll("[data-live]")];

setInterval(() => {
  for (const [key, { at }] of recent) if (performance.now() - at > REPLAY_WINDOW) recent.delete(key);
}, REPLAY_WINDOW);

listen((message) => {
  recent.set([message.topic, message.kind, message.id].join(), { message, at: performance.now() });
  for (const element of liveElements()) deliver(element, message);
});

onPageChange(() => {
  const elements = liveElements();
  follow(elements.flatMap(interests).map(({ topic }) => topic));
  for (const element of elements) {
    if (known.get(element) === element.dataset.live) continue;
    known.set(element, element.dataset.live);
    // A message may have come while the element was on its way here.
    for (const { message } of recent.values()) deliver(element, message);
  }
}, ["data-live"]);
