// The columns: filters, loading as they scroll, and each card's live line.
import { coalesced, on } from "./dom.js";
import { refresh } from "./live.js";
import { markPlace } from "./scroll.js";

const NEAR = 200; // px from a column's end at which more is fetched
const LEISURE = 1500;
const board = document.getElementById("board");
const filters = document.getElementById("filters");

function show(query) {
  board.dataset.liveUrl = `${board.dataset.liveUrl.split("?")[0]}?${query}`;
  refresh(board);
}

export const filterQuery = () => new URLSearchParams([...new FormData(filters)].filter(([, value]) => value));

function filter() {
  const address = new URL(location);
  const tab = address.searchParams.get("tab");
  address.search = new URLSearchParams([...filterQuery(), ...(tab ? [["tab", tab]] : [])]);
  history.replaceState(null, "", address);
  for (const list of board.querySelectorAll(".column-cards")) list.scrollTop = 0;
  show(filterQuery());
}

filters.addEventListener("input", filter);
// Its list of members is to stay live.
filters.member.addEventListener("change", () => filters.member.removeAttribute("data-edited"));
filters.addEventListener("submit", (event) => event.preventDefault());
on("click", "[data-clear-filters]", () => {
  filters.q.value = filters.member.value = "";
  filter();
});

function loadWhatIsNear(list) {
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

const lists = () => [...board.querySelectorAll(".column-cards")];
let places = [];

on("scroll", ".column-cards", loadWhatIsNear, true);
board.addEventListener("live:updating", () => {
  places = lists().filter((list) => list.scrollTop).map((list) => markPlace(list, list.querySelectorAll(".card")));
});
board.addEventListener("live:updated", () => {
  for (const restore of places) restore();
  lists().forEach(loadWhatIsNear);
  document.getElementById("cancelled-toggle").hidden = board.dataset.cancelled === "0";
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

// Where the columns do not all fit, start at the work in progress.
const busy = ["in_progress", "blocked", "review", "pending", "done"].map((status) => board.querySelector(`#column-${status}:has(.card)`));
if (matchMedia("(max-width: 760px)").matches) busy.find(Boolean)?.scrollIntoView({ inline: "start", block: "nearest" });
