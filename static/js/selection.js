// Selecting cards, to start, assign or cancel them together. The selection is a set of tasks and not of elements,
// so it outlasts updates, filters and scrolling. A card that arrives later is never part of it.
import { filterQuery } from "./board.js";
import { fetchText, on, parse } from "./dom.js";
import { toast } from "./toasts.js";

const board = document.getElementById("board");
const bar = document.getElementById("selection");
const counter = bar.querySelector("[role=status]");
const selected = new Map(); // a task's id, and the column in which it was last seen
let anchor; // where a range starts
let left; // where the focus returns from the bar

const statusOf = (element) => element.closest(".column").dataset.status;
const loadedIds = (column) => [...column.querySelectorAll(".card")].map((card) => card.dataset.id);
const withCount = (text) => text.replace("{number}", selected.size);

function paint() {
  for (const card of board.querySelectorAll(".card")) {
    const chosen = selected.has(card.dataset.id);
    card.querySelector(".card-select").checked = chosen;
    if (chosen) selected.set(card.dataset.id, statusOf(card));
  }
  const statuses = [...selected.values()];
  for (const box of board.querySelectorAll(".column-select")) {
    const column = box.closest(".column");
    const count = statuses.filter((status) => status === column.dataset.status).length;
    box.checked = count >= Number(column.dataset.count) && loadedIds(column).every((id) => selected.has(id));
    box.indeterminate = count > 0 && !box.checked;
  }
  bar.hidden = !selected.size;
  counter.textContent = withCount(counter.dataset.text);
}

function mark(ids, status, chosen) {
  for (const id of ids) {
    if (chosen) selected.set(id, status);
    else selected.delete(id);
  }
  paint();
}

/** In the column's order, with the cards that are not loaded. */
async function allIds(column) {
  if (!column.querySelector(".column-more")) return loadedIds(column);
  const query = filterQuery();
  query.set("status", column.dataset.status);
  bar.inert = true; // nothing is done to half a selection
  try {
    return JSON.parse(await fetchText(`${bar.dataset.idsUrl}?${query}`)).ids.map(String);
  } catch {
    toast(document.body.dataset.textUnreachable, { error: true });
    return [];
  } finally {
    bar.inert = false;
  }
}

export function select(card, chosen = !selected.has(card.dataset.id)) {
  anchor = card.dataset.id;
  mark([anchor], statusOf(card), chosen);
}

export async function selectColumn(column, chosen = true) {
  mark(await allIds(column), column.dataset.status, chosen);
}

async function selectUpTo(card) {
  const column = card.closest(".column");
  const ids = loadedIds(column).includes(anchor) ? loadedIds(column) : await allIds(column);
  const ends = [ids.indexOf(anchor), ids.indexOf(card.dataset.id)];
  if (ends.includes(-1)) return select(card, true);
  mark(ids.slice(Math.min(...ends), Math.max(...ends) + 1), column.dataset.status, true);
}

export const isSelected = (card) => selected.has(card.dataset.id);

function clear() {
  if (bar.contains(document.activeElement)) (left?.isConnected ? left : board.querySelector(".card-title"))?.focus({ preventScroll: true });
  selected.clear();
  anchor = undefined;
  paint();
}

// Before pane.js, which would open the card. A finger needs more room than a checkbox has.
on("click", ".card", (card, event) => {
  const onBox = event.target.matches(".card-select");
  const byTouch = selected.size && event.detail && matchMedia("(hover: none)").matches;
  if (event.target.closest(".card-move") || !(onBox || event.shiftKey || byTouch)) return;
  if (!onBox) event.preventDefault();
  if (event.shiftKey) selectUpTo(card);
  else select(card);
  card.querySelector(".card-title").focus({ preventScroll: true });
}, true);
on("focusin", ".card-title", (title) => (left = title));
on("change", ".column-select", (box) => selectColumn(box.closest(".column"), box.checked));
on("click", "[data-clear-selection]", clear);
// Before keys.js. An open pane is closed first.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !selected.size || event.target.matches("textarea, [type=search]")) return;
  if (!document.querySelector("dialog[open], :popover-open, [data-escape]")) clear();
}, true);
board.addEventListener("live:updated", paint);

const sent = new WeakMap();
bar.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  sent.set(ctx, [...selected.keys()]);
  ctx.request.body.set("ids", sent.get(ctx).join());
  ctx.confirm &&= withCount(ctx.confirm);
});
bar.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.response.status >= 400) return;
  const refused = new Set(parse(ctx.text ?? "").querySelector("[data-refused]")?.dataset.refused.split(","));
  if (!refused.size && selected.size === sent.get(ctx).length) return clear();
  mark(sent.get(ctx).filter((id) => !refused.has(id)), undefined, false);
});
