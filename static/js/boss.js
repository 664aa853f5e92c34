// Completion for the boss's composer: `@` offers people and `/` offers commands.
import { isComposing, on } from "./dom.js";

const field = document.getElementById("boss-text");
const list = document.getElementById("boss-completions");
const answer = document.getElementById("boss-answer");

if (matchMedia("(max-width: 760px)").matches) field.placeholder = field.dataset.shortPlaceholder;

const folded = (text) => text.normalize("NFKD").toLowerCase();

/** The names that are complete already in `@Ann @B`, which starts a contest. */
function namedSoFar() {
  const names = [...document.getElementById("boss-options").children].map(({ dataset }) => folded(dataset.text));
  const parts = field.value.split(/ (?=@)/).slice(0, -1);
  return parts.every((part) => part.startsWith("@") && names.includes(folded(part))) ? parts : [];
}

function offer() {
  const named = namedSoFar();
  const typed = folded(field.value.slice(named.join(" ").length + Math.sign(named.length)));
  const options = [...document.getElementById("boss-options").children].filter(({ dataset }) => !named.includes(dataset.text));
  const matches = options.filter(({ dataset }) => typed && folded(dataset.text).startsWith(typed));
  list.replaceChildren(...matches.map((option, index) => Object.assign(option.cloneNode(true), { id: `option-${index}` })));
  list.hidden = !matches.length;
  select(list.firstElementChild);
}

function select(chosen) {
  for (const option of list.children) option.ariaSelected = option === chosen;
  chosen?.scrollIntoView({ block: "nearest" });
  if (chosen) field.setAttribute("aria-activedescendant", chosen.id);
  else field.removeAttribute("aria-activedescendant");
}

function close() {
  list.hidden = true;
  select(null);
}

function accept(option) {
  field.value = `${[...namedSoFar(), option.dataset.text].join(" ")} `;
  close();
}

field.addEventListener("input", () => {
  answer.replaceChildren();
  field.form.querySelector(".form-error").replaceChildren();
  offer();
});
field.addEventListener("blur", close);
field.addEventListener("keydown", (event) => {
  if (list.hidden || isComposing(event) || event.shiftKey) return;
  const chosen = list.querySelector("[aria-selected=true]");
  // A command that is typed out in full is sent by the first Enter.
  const whole = field.value.startsWith("/") && folded(field.value) === folded(chosen.dataset.text);
  if (event.key === "Enter" && whole) return close();
  const act = {
    ArrowDown: () => select(chosen.nextElementSibling ?? list.firstElementChild),
    ArrowUp: () => select(chosen.previousElementSibling ?? list.lastElementChild),
    Enter: () => accept(chosen),
    Tab: () => accept(chosen),
    Escape: close,
  }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
});

on("mousedown", "#boss-completions", (_list, event) => event.preventDefault());
on("click", "#boss-completions [role=option]", accept);
on("click", "#boss-answer [data-close]", () => {
  answer.replaceChildren();
  field.focus();
});
