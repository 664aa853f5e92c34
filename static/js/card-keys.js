// The keyboard among the cards. Tab stops at one card of each column; the arrows, or h j k l, go to the others.
import { loadTo } from "./board.js";
import { on } from "./dom.js";
import { keyOf } from "./keys.js";
import { isSelected, select, selectColumn } from "./selection.js";

const LETTERS = { h: "ArrowLeft", j: "ArrowDown", k: "ArrowUp", l: "ArrowRight" };
const board = document.getElementById("board");
const visited = new Map(); // for each column, the id of the card that last had the focus

const columns = () => [...board.querySelectorAll(".column:has(.card)")];
const cardsOf = (column) => [...column.querySelectorAll(".card")];
const stopOf = (column) => cardsOf(column).find((card) => card.id === visited.get(column.id)) ?? column.querySelector(".card");

function markStops() {
  for (const control of board.querySelectorAll(".card [tabindex='0']")) control.tabIndex = -1;
  for (const column of columns()) {
    for (const control of stopOf(column).querySelectorAll(".card-title, .card-move")) control.tabIndex = 0;
  }
}

function focus(card) {
  card?.querySelector(".card-title").focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** With Shift the selection grows, or shrinks when the step goes back into it. */
function step(card, by, extending) {
  const cards = cardsOf(card.closest(".column"));
  const next = cards[cards.indexOf(card) + by];
  if (extending && next && isSelected(card) && isSelected(next)) select(card, false);
  else if (extending) for (const each of [card, next ?? card]) select(each, true);
  focus(next);
}

function stepAside(column, by) {
  const next = columns()[columns().indexOf(column) + by];
  if (next) focus(stopOf(next));
}

async function jump(column, index) {
  await loadTo(column, index < 0 ? column.dataset.count : 0);
  focus(cardsOf(column).at(index));
}

document.addEventListener("keydown", (event) => {
  const { target, shiftKey } = event;
  if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open], :popover-open")) return;
  const pressed = keyOf(event);
  const key = LETTERS[pressed.toLowerCase()] ?? pressed;
  const [card, column] = [target.closest(".card"), target.closest(".column")];
  let act;
  if (event.ctrlKey || event.metaKey) {
    act = key === "a" && column && (() => selectColumn(column));
  } else if (key === "s" && !target.matches("textarea, select, input:not([type=checkbox])")) {
    act = () => document.querySelector("#selection button").focus();
  } else if (card) {
    act = {
      ArrowDown: () => step(card, 1, shiftKey),
      ArrowUp: () => step(card, -1, shiftKey),
      ArrowLeft: () => stepAside(column, -1),
      ArrowRight: () => stepAside(column, 1),
      Home: () => jump(column, 0),
      End: () => jump(column, -1),
      m: () => card.querySelector(".card-move").click(),
      x: () => select(card),
      " ": target.matches(".card-title") && (() => select(card)),
    }[key];
  } else if (key.startsWith("Arrow") && columns().length) {
    // In the pane the arrows scroll, so only the letters lead out of it.
    const leads = target.matches("body, main, .column-select") || (key !== pressed && !target.matches("input, textarea, select"));
    act = leads && (() => focus(board.querySelector(".card[aria-current]") ?? stopOf(column ?? columns()[0])));
  }
  if (!act) return;
  event.preventDefault();
  act();
});

on("focusin", ".card", (card) => {
  visited.set(card.closest(".column").id, card.id);
  markStops();
});
board.addEventListener("live:updated", markStops);
markStops();
