const region = document.getElementById("toasts");
const MOST_AT_ONCE = 3;

export function toast(text, { error = false } = {}) {
  const element = document.getElementById("toast-template").content.firstElementChild.cloneNode(true);
  element.classList.toggle("error", error);
  element.querySelector("p").textContent = text;
  element.querySelector("button").addEventListener("click", () => element.remove());
  for (const old of [...region.querySelectorAll(".toast")].slice(0, 1 - MOST_AT_ONCE)) old.remove();
  region.append(element);
  setTimeout(() => element.remove(), (error ? 6000 : 2500) + text.length * 40);
}

document.addEventListener("toast", (event) => toast(event.detail.text, { error: event.detail.warns }));
for (const { dataset } of region.querySelectorAll("[data-toast]")) toast(dataset.toast, { error: dataset.level === "error" });
