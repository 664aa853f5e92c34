// The search of all teams, which Ctrl-K opens.
import { coalesced, fetchText, isComposing, on, parse } from "./dom.js";
import { keyOf } from "./keys.js";

const finder = document.getElementById("finder");
const field = finder.querySelector("input");
const results = document.getElementById("finder-results");
let shown = "";
let goOnArrival = false;

const options = () => [...results.querySelectorAll(".found")];
const chosen = () => results.querySelector("[aria-selected=true]");

function choose(option) {
  for (const each of options()) each.ariaSelected = each === option;
  field.setAttribute("aria-activedescendant", option?.id ?? "");
  field.ariaExpanded = Boolean(option);
}

const refresh = coalesced(async () => {
  const text = field.value;
  results.replaceChildren(parse(await fetchText(`${finder.dataset.url}?${new URLSearchParams({ q: text })}`)));
  shown = text;
  choose(options()[0]);
  if (goOnArrival && shown === field.value) go();
}, 30, 0);

function go() {
  // Enter may come before the results of what was typed.
  goOnArrival = shown !== field.value;
  if (!goOnArrival) chosen()?.click();
}

function open() {
  finder.showModal();
  field.select();
  if (field.value) refresh();
}

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || keyOf(event) !== "k") return;
  event.preventDefault();
  if (finder.open) finder.close();
  else open();
});
on("click", "[data-open-finder]", open);
finder.addEventListener("close", () => (goOnArrival = false));
finder.addEventListener("click", (event) => (event.target === finder || event.target.closest(".found")) && finder.close());
on("pointermove", ".found", choose);

field.addEventListener("input", () => {
  goOnArrival = false;
  refresh();
});
field.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (isComposing(event) || !(step || event.key === "Enter")) return;
  event.preventDefault();
  if (!step) return go();
  const all = options();
  choose(all.at((all.indexOf(chosen()) + step) % all.length));
  chosen()?.scrollIntoView({ block: "nearest" });
});
