// What this browser keeps about a task, across reloads and tabs. `data-memory` on an ancestor names the task.
const PREFIX = "jaw.task.";
const KEPT_FOR = 90 * 24 * 3600 * 1000;

function store(storage) {
  // Where the browser refuses to store, a value still lasts as long as the page.
  const unstored = new Map();
  return {
    read: (key) => (unstored.get(key) ?? JSON.parse(storage.getItem(key)))?.value,
    keys: (start) => [...new Set([...Object.keys(storage), ...unstored.keys()])].filter((key) => key.startsWith(start)).sort(),
    /** An empty value is forgotten. */
    write(key, value) {
      const entry = { value, at: Date.now() };
      unstored.delete(key);
      try {
        if (value) storage.setItem(key, JSON.stringify(entry));
        else storage.removeItem(key);
      } catch {
        unstored.set(key, entry);
      }
    },
  };
}

export const inBrowser = store(localStorage);
/** For what should not outlast the tab: settings may hold secrets, and go stale. */
export const inTab = store(sessionStorage);

export const keyOf = (element, name) => `${PREFIX}${element.closest("[data-memory]").dataset.memory}.${name}`;
export const recall = (element, name) => inBrowser.read(keyOf(element, name));
export const recallAll = (element, prefix) => inBrowser.keys(keyOf(element, prefix)).map(inBrowser.read);
export const remember = (element, name, value) => inBrowser.write(keyOf(element, name), value);

/** Call back when another tab has changed something. */
export const onMemoryChange = (callback) => addEventListener("storage", callback);

for (const key of inBrowser.keys(PREFIX)) {
  if (Date.now() - JSON.parse(localStorage.getItem(key)).at > KEPT_FOR) localStorage.removeItem(key);
}
