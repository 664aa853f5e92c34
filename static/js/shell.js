// The sidebar: the count in the tab's title, the theme, the phone's drawer and the employee panel.
import { on } from "./dom.js";

const YEAR = 365 * 24 * 3600;
const navigation = document.getElementById("navigation");
const panel = document.getElementById("employee-panel");
let panelOpener;

export function setTitle(title = document.title) {
  const needs = Number(navigation.dataset.needsCount);
  document.title = (needs ? `(${needs}) ` : "") + title.replace(/^\(\d+\) /, "");
}

navigation.addEventListener("live:updated", () => setTitle());
setTitle();

function markTheme() {
  for (const button of document.querySelectorAll("[data-set-theme]")) {
    button.ariaPressed = button.dataset.setTheme === document.documentElement.dataset.theme;
  }
}

on("click", "[data-set-theme]", ({ dataset }) => {
  document.documentElement.dataset.theme = dataset.setTheme;
  document.cookie = `jaw_theme=${dataset.setTheme}; path=/; max-age=${YEAR}; samesite=lax`;
  markTheme();
});
markTheme();

on("click", "[data-toggle-sidebar]", () => {
  document.querySelector("button[data-toggle-sidebar]").ariaExpanded = document.body.classList.toggle("sidebar-open");
});

function closePanel() {
  if (panel.contains(document.activeElement)) panelOpener?.focus();
  panel.replaceChildren();
}

on("click", "[hx-target='#employee-panel']", (button) => (panelOpener = button));
on("click", "#employee-panel [data-close]", closePanel);
panel.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.response.status === 204) closePanel();
});
