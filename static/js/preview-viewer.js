// Shows a preview in its frame once it answers, and again after each new commit. Asking is what keeps it running.
const POLL_MS = 1000;
const OWN_RELOAD_MS = 2500;
const TONES = { starting: "amber", ready: "green", failed: "red", stopped: "" };

const page = document.body.dataset;
const frame = document.querySelector("iframe");
const part = (id) => document.getElementById(id);

let path = part("address").elements.path.value;
let launch = 0;
let seenAt = 0; // when that launch was last seen running
let loadedAt = 0; // by the project's own doing
let isOurLoad = false;

function load() {
  isOurLoad = true;
  frame.src = page.origin + path;
}

function loadUnlessLoadedSince(time) {
  if (loadedAt < time && !frame.hidden) load();
}

function write(id, text = "") {
  if (part(id).textContent !== text) part(id).textContent = text;
}

function show(now) {
  write("state", now.label);
  for (const id of ["commit", "detail", "output"]) write(id, now[id]);
  part("state").className = `badge ${TONES[now.state]}`;
  part("output").hidden = !now.output;
  part("again").hidden = now.state !== "stopped";
  if (now.state === "ready") {
    if (frame.hidden) load();
    // A development server's page reloads by itself, and then keeps its place.
    else if (now.launch !== launch) setTimeout(loadUnlessLoadedSince, OWN_RELOAD_MS, seenAt);
    [launch, seenAt] = [now.launch, performance.now()];
    frame.hidden = false;
  } else if (now.state !== "starting" && !frame.hidden) {
    frame.hidden = true;
    frame.src = "about:blank";
  }
  part("standing").hidden = !frame.hidden;
}

async function poll() {
  if (!document.hidden) {
    const answer = fetch(page.stateUrl).then((response) => response.json());
    show(await answer.catch(() => ({ state: "stopped", label: page.stopped, detail: page.away })));
  }
  setTimeout(poll, POLL_MS);
}

frame.addEventListener("load", () => {
  if (!isOurLoad) loadedAt = performance.now();
  isOurLoad = false;
});
part("address").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = event.target.elements.path;
  path = field.value = `/${field.value.trim().replace(/^[/\\]+/, "")}`;
  history.replaceState(null, "", location.origin + path);
  if (!frame.hidden) load();
});
poll();
