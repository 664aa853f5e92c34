// Browser notifications, once asked for: one whenever more needs the owner while they are looking elsewhere.
import { on } from "./dom.js";
import { toast } from "./toasts.js";

// The wording is stored with the wish, since only the page with the switch has it in the reader's language.
const WISH = "jaw-notify";
const counter = document.querySelector("[data-needs-count]");
const wish = () => (window.Notification?.permission === "granted" ? JSON.parse(localStorage.getItem(WISH)) : null);
let seen = Number(counter.dataset.needsCount);

counter.addEventListener("live:updated", () => {
  const count = Number(counter.dataset.needsCount);
  const grew = count > seen;
  seen = count;
  if (!grew || !wish() || document.hasFocus()) return;
  const { title, url } = wish();
  new Notification(`${title} (${count})`, { tag: WISH, renotify: true }).addEventListener("click", () => {
    window.focus();
    location.assign(url);
  });
});

function showWish() {
  for (const toggle of document.querySelectorAll("[data-notify]")) toggle.checked = Boolean(wish());
}

on("change", "[data-notify]", async (toggle) => {
  localStorage.removeItem(WISH);
  if (toggle.checked) {
    const granted = (await window.Notification?.requestPermission()) === "granted";
    if (granted) localStorage.setItem(WISH, JSON.stringify({ title: toggle.dataset.notify, url: location.pathname }));
    else toast(toggle.dataset.denied, { error: true });
  }
  showWish();
});
showWish();
