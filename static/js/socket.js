// The page's one WebSocket. Its messages are hints: whoever hears one fetches what it shows.
const LOGGED_OUT = 4401;
const OFFLINE_AFTER = 1000;
const LONGEST_BACKOFF = 3000;

const listeners = new Set();
let socket;
let wanted = [];
let confirmed = new Set();
let failures = 0;
let offlineTimer;

/** Hear every message. `{topic, resync: true}` means that some on that topic may have been missed. */
export function listen(listener) {
  listeners.add(listener);
}

export function follow(topics) {
  const next = [...new Set(topics)].sort();
  if (next.join() === wanted.join()) return;
  wanted = next;
  subscribe();
}

function subscribe() {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ subscribe: wanted }));
}

function tell(message) {
  for (const listener of listeners) listener(message);
}

function receive(message) {
  if (message.subscribed) {
    // What changed between rendering and subscribing was never announced.
    const fresh = message.subscribed.filter((topic) => !confirmed.has(topic));
    confirmed = new Set(message.subscribed);
    for (const topic of fresh) tell({ topic, resync: true });
    setOnline(true);
  } else if (message.resync && !message.topic) {
    for (const topic of confirmed) tell({ topic, resync: true });
  } else {
    tell(message);
  }
}

function setOnline(online) {
  const notice = document.getElementById("offline");
  document.body.toggleAttribute("data-online", online);
  if (online) {
    clearTimeout(offlineTimer);
    [failures, offlineTimer, notice.hidden] = [0, undefined, true];
  } else {
    offlineTimer ??= setTimeout(() => (notice.hidden = false), OFFLINE_AFTER);
  }
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/`);
  socket.onopen = subscribe;
  socket.onmessage = (event) => receive(JSON.parse(event.data));
  socket.onclose = (event) => {
    if (event.code === LOGGED_OUT) return location.reload();
    confirmed = new Set();
    setOnline(false);
    setTimeout(connect, Math.min(LONGEST_BACKOFF, 200 * 2 ** failures++));
  };
}

connect();
