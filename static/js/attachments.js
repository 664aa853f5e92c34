// Files that are pasted, dropped or chosen in a form with a tray. Each is uploaded at once, and the form sends its id.
import { on, onPageChange, parse } from "./dom.js";
import { inBrowser, inTab, keyOf, onMemoryChange } from "./memory.js";
import { complain } from "./requests.js";

const FORM = "form:has([data-tray])";
const uploader = document.getElementById("uploader");
const places = new WeakMap(); // a form may leave the page, and its task with it, while a request is under way
const waiting = new WeakMap(); // by form, the button that sent it while an upload was under way

const trayOf = (form) => form.querySelector("[data-tray]");
const isUploading = (tray) => Boolean(tray.querySelector("li:not(:has(input))"));
const uploaded = (tray) => [...tray.querySelectorAll("li:has(input)")];
const naming = (sentence, file) => sentence.replace("{name}", () => file.name);

/** Where the tray's files are kept: as drafts.js keeps the text that goes with them. */
function placeOf(tray) {
  if (tray.dataset.tray) return [inBrowser, keyOf(tray, `files.${tray.dataset.tray}`)];
  const form = tray.closest("form");
  return [inTab, `jaw.files.${form.getAttribute("hx-post")}|${form.dataset.draftScope ?? ""}`];
}

function keep(tray) {
  const [store, key] = places.get(tray);
  store.write(key, uploaded(tray).map((chip) => chip.outerHTML).join(""));
}

function restore(tray) {
  const [store, key] = placeOf(tray);
  places.set(tray, [store, key]);
  for (const chip of uploaded(tray)) chip.remove();
  tray.prepend(parse(store.read(key) ?? ""));
}

function add(form, files) {
  const tray = trayOf(form);
  const { most, largest, tooMany, tooLarge } = uploader.dataset;
  const complaints = new Set();
  for (const file of files) {
    if (file.size > Number(largest)) complaints.add(naming(tooLarge, file));
    else if (tray.children.length >= Number(most)) complaints.add(tooMany);
    else upload(form, tray, file);
  }
  if (complaints.size) complain(form, [...complaints].join("\n"));
  else form.querySelector(".form-error")?.replaceChildren();
}

async function upload(form, tray, file) {
  const chip = uploader.content.firstElementChild.cloneNode(true);
  chip.querySelector("[data-name]").textContent = file.name;
  tray.append(chip);
  let complaint = naming(uploader.dataset.unreadable, file);
  try {
    const response = await fetch(`${uploader.dataset.url}?${new URLSearchParams({ name: file.name })}`, {
      method: "POST",
      body: file,
      headers: { "X-CSRFToken": document.body.dataset.csrf, "HX-Request": "true", "Content-Type": "application/octet-stream" },
    });
    const text = await response.text();
    if (response.ok) {
      chip.replaceWith(parse(text).firstElementChild);
      keep(tray);
      return sendIfWaiting(form);
    }
    if (response.headers.get("Content-Type")?.startsWith("text/plain")) complaint = text;
  } catch {
    // The complaint names both causes, which a browser does not tell apart.
  }
  chip.remove();
  waiting.delete(form); // it must not go without the file
  complain(form, complaint);
}

function sendIfWaiting(form) {
  if (!waiting.has(form) || isUploading(trayOf(form))) return;
  const button = waiting.get(form);
  waiting.delete(form);
  form.requestSubmit(button?.isConnected ? button : undefined);
}

on("submit", FORM, (form, event) => {
  if (!isUploading(trayOf(form))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  waiting.set(form, event.submitter);
}, true);

on("click", "[data-choose-files]", (button) => {
  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  picker.addEventListener("change", () => add(button.form, picker.files));
  picker.click();
});

on("click", "[data-remove-file]", (button) => {
  const [form, tray] = [button.form, trayOf(button.form)];
  button.closest("li").remove();
  waiting.delete(form);
  keep(tray);
  form.querySelector("textarea").focus();
});

on("paste", FORM, (form, event) => {
  const { files, types } = event.clipboardData;
  // Office programs put a picture of the copied text beside the text.
  if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
  event.preventDefault();
  add(form, files);
});

on("click", "[data-drop-draft]", ({ form }) => {
  if (!form?.matches(FORM)) return;
  trayOf(form).replaceChildren();
  keep(trayOf(form));
}, true);

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
on("dragleave", FORM, (form) => form.classList.remove("dropping"));
for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!hasFiles(event)) return;
    // Beside a form too, where the browser would leave the page, and what is typed on it, to show the file.
    event.preventDefault();
    const form = event.target.closest?.(FORM) ?? event.target.closest?.(".pane, .thread")?.querySelector(FORM);
    for (const other of document.querySelectorAll("form.dropping")) other.classList.remove("dropping");
    if (type === "drop") return form && add(form, event.dataTransfer.files);
    event.dataTransfer.dropEffect = form ? "copy" : "none";
    form?.classList.add("dropping");
  });
}

// Only the files that went with a request that worked leave the tray.
document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const form = ctx.sourceElement;
  if (!form.matches?.(FORM) || ctx.response.status >= 400) return;
  const [tray, sent] = [trayOf(form), ctx.request.body.getAll("attachments")];
  for (const chip of uploaded(tray)) if (sent.includes(chip.querySelector("input").value)) chip.remove();
  keep(tray);
});

const trays = () => [...document.querySelectorAll("[data-tray]")];
onPageChange(() => trays().filter((tray) => places.get(tray)?.[1] !== placeOf(tray)[1]).forEach(restore));
onMemoryChange(() => trays().filter((tray) => tray.dataset.tray).forEach(restore));
