// The columns: filters, loading as they scroll, and each card's live line.
import { coalesced, on } from "./dom.js";
import { refresh } from "./live.js";
import { markPlace } from "./scroll.js";

const NEAR = 200; // px from a column's end at which more is fetched
const LEISURE = 1500;
const BUSIEST_FIRST = ["in_progress", "blocked", "review", "pending", "failed", "backlog", "done", "cancelled"];
const board = document.getElementById("board");
const filters = document.getElementById("filters");

function show(query) {
  board.dataset.liveUrl = `${board.dataset.liveUrl.split("?")[0]}?${query}`;
  refresh(board);
}

export const filterQuery = () => new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));

function showFiltered() {
  // The list of members is kept live from this address, which says who is chosen.
  const status = document.getElementById("team-status");
  status.dataset.liveUrl = `${status.dataset.liveUrl.split("?")[0]}?${new URLSearchParams({ member: filters.member.value })}`;
  for (const list of board.querySelectorAll(".column-cards")) list.scrollTop = 0;
  show(filterQuery());
  board.addEventListener("live:updated", revealCards, { once: true });
}

function filter() {
  const address = new URL(location);
  const tab = address.searchParams.get("tab");
  address.search = new URLSearchParams([...filterQuery(), ...(tab ? [["tab", tab]] : [])]);
  history.replaceState(null, "", address);
  showFiltered();
}

// Back and Forward bring the filters of that address.
addEventListener("popstate", () => {
  const [wanted, before] = [new URLSearchParams(location.search), String(filterQuery())];
  for (const field of filters.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = wanted.has(field.name);
    else field.value = wanted.get(field.name) ?? "";
  }
  if (String(filterQuery()) !== before) showFiltered();
});

filters.addEventListener("input", filter);
// Its list of members is to stay live.
filters.member.addEventListener("change", () => filters.member.removeAttribute("data-edited"));
filters.addEventListener("submit", (event) => event.preventDefault());
on("click", "[data-clear-filters]", () => {
  filters.q.value = filters.member.value = filters.status.value = "";
  filter();
});

let jumping = false; // the scroll position says nothing then

function loadWhatIsNear(list) {
  if (jumping) return;
  const view = list.getBoundingClientRect();
  const more = [...list.querySelectorAll(".column-more")].find((each) => {
    const box = each.getBoundingClientRect();
    return view.height && box.bottom > view.top - NEAR && box.top < view.bottom + NEAR;
  });
  const query = new URL(board.dataset.liveUrl, location).searchParams;
  const { status } = list.closest(".column").dataset;
  if (!more || query.get(status) === more.dataset.depth) return;
  query.set(status, more.dataset.depth);
  show(query);
}

/** Load the column's cards around this depth, unless it has them all. */
export async function loadTo(column, depth) {
  if (!column.querySelector(".column-more")) return;
  const query = new URL(board.dataset.liveUrl, location).searchParams;
  query.set(column.dataset.status, depth);
  show(query);
  jumping = true;
  await new Promise((resolve) => board.addEventListener("live:updated", resolve, { once: true }));
  jumping = false;
}

const lists = () => [...board.querySelectorAll(".column-cards")];
let places = [];

on("scroll", ".column-cards", loadWhatIsNear, true);
board.addEventListener("live:updating", () => {
  places = lists().filter((list) => list.scrollTop).map((list) => markPlace(list, list.querySelectorAll(".card")));
});
board.addEventListener("live:updated", () => {
  for (const restore of places) restore();
  lists().forEach(loadWhatIsNear);
  document.getElementById("cancelled-toggle").hidden = board.dataset.cancelled === "0" || filters.status.value !== "";
});

const refreshAtLeisure = coalesced(() => refresh(board), LEISURE);

// Spend and tool calls change many times a second. The one seldom shows on a card, and the other comes with its text.
board.addEventListener("live:message", (event) => {
  const { kind, id, text } = event.detail;
  if (kind !== "activity" && kind !== "team") return;
  event.preventDefault();
  if (kind === "team") return refreshAtLeisure();
  const line = board.querySelector(`#card-${id} .card-line.live .truncate`);
  if (line && text) line.textContent = text;
});

/** Where the columns do not all fit, start at the work in progress, or else at whatever there is. */
function revealCards() {
  const strip = document.getElementById("columns");
  const column = BUSIEST_FIRST.map((status) => strip.querySelector(`#column-${status}:has(.card)`)).find(Boolean);
  const [view, box] = [strip.getBoundingClientRect(), column?.getBoundingClientRect()];
  if (box && (box.left < view.left || box.right > view.right)) column.scrollIntoView({ inline: "start", block: "nearest" });
}

revealCards();
