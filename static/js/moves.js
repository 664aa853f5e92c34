// Moving a card, by dragging it or from its menu. The server decides; a refused card goes back.
import { versionShown } from "./approval.js";
import { on } from "./dom.js";
import { refresh } from "./live.js";

const board = document.getElementById("board");
const menu = document.getElementById("move-menu");
const { boardUrl } = document.getElementById("workspace").dataset;
let dragged;
let chosen;
let shown; // the commit when the move began, which is what a move to Done approves

const statusOf = (element) => element.closest(".column").dataset.status;

async function move(card, status) {
  const [list, next] = [card.parentElement, card.nextElementSibling];
  const hadFocus = card.contains(document.activeElement);
  const place = (parent, before) => {
    parent?.insertBefore(card, before);
    if (hadFocus) card.querySelector(".card-move").focus({ preventScroll: true });
  };
  let accepted = false;
  card.addEventListener("htmx:after:request", (event) => (accepted = event.detail.ctx.response.status < 400), { once: true });
  card.toggleAttribute("data-hold", true);
  const target = board.querySelector(`#cards-${status}`);
  place(target, target?.firstChild);
  if (status === "cancelled") {
    card.setAttribute("hx-confirm", menu.dataset.cancelQuestion.replace("{id}", card.dataset.id));
    card.dataset.dangerLabel = menu.dataset.cancelLabel;
  }
  await htmx.ajax("POST", `${boardUrl}tasks/${card.dataset.id}/do/move/`, { source: card, swap: "none", values: { status, commit: shown } });
  card.removeAttribute("hx-confirm");
  if (!accepted) place(list, next?.parentElement === list ? next : null);
  card.removeAttribute("data-hold");
  refresh(board);
}

function highlight(column) {
  for (const each of board.querySelectorAll(".column")) each.toggleAttribute("data-over", each === column);
}

on("dragstart", ".card", (card, event) => {
  dragged = card;
  shown = versionShown(card);
  event.dataTransfer.effectAllowed = "move";
  event.dataTransfer.setData("text/plain", `#${card.dataset.id}`);
  board.toggleAttribute("data-hold", true);
});

document.addEventListener("dragover", (event) => {
  const column = event.target.closest?.(".column");
  const accepts = dragged && column && statusOf(column) !== statusOf(dragged);
  highlight(accepts ? column : null);
  if (accepts) event.preventDefault();
});

on("drop", ".column", (column, event) => {
  if (!dragged) return;
  event.preventDefault();
  move(dragged, statusOf(column));
  endDrag();
});

function endDrag() {
  dragged = undefined;
  highlight(null);
  board.removeAttribute("data-hold");
}

document.addEventListener("dragend", endDrag);

on("click", ".card-move", (button) => {
  chosen = button.closest(".card");
  shown = versionShown(chosen);
  for (const item of menu.querySelectorAll("button")) item.hidden = item.value === statusOf(chosen);
});
on("click", "#move-menu button", (item) => move(chosen, item.value));
