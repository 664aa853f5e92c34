// What this browser keeps about a task, across reloads and tabs. `data-memory` on an ancestor names the task.
const PREFIX = "jaw.task.";
const KEPT_FOR = 90 * 24 * 3600 * 1000;
// Where the browser refuses to store, a value still lasts as long as the page.
const unstored = new Map();

const keyOf = (element, name) => `${PREFIX}${element.closest("[data-memory]").dataset.memory}.${name}`;
const read = (key) => unstored.get(key) ?? JSON.parse(localStorage.getItem(key));

export const recall = (element, name) => read(keyOf(element, name))?.value;

export function recallAll(element, prefix) {
  const start = keyOf(element, prefix);
  const keys = new Set([...Object.keys(localStorage), ...unstored.keys()]);
  return [...keys].filter((key) => key.startsWith(start)).sort().map((key) => read(key).value);
}

/** An empty value is forgotten. */
export function remember(element, name, value) {
  const [key, entry] = [keyOf(element, name), { value, at: Date.now() }];
  unstored.delete(key);
  try {
    if (value) localStorage.setItem(key, JSON.stringify(entry));
    else localStorage.removeItem(key);
  } catch {
    unstored.set(key, entry);
  }
}

/** Call back when another tab has changed something. */
export const onMemoryChange = (callback) => addEventListener("storage", callback);

for (const key of Object.keys(localStorage)) {
  if (key.startsWith(PREFIX) && Date.now() - read(key).at > KEPT_FOR) localStorage.removeItem(key);
}
