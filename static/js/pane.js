// Opens tasks beside the board, each under its own address.
import { filterQuery } from "./board.js";
import { fetchText, on, parse } from "./dom.js";
import { morph, refresh } from "./live.js";
import { setTitle } from "./shell.js";

const workspace = document.getElementById("workspace");
const pane = document.getElementById("pane");
const { boardUrl, title } = workspace.dataset;
let latest;

const taskAt = ({ pathname }) => pathname.startsWith(boardUrl) && /^tasks\/(\d+)\/$/.exec(pathname.slice(boardUrl.length))?.[1];
const cardOf = (id) => document.getElementById(`card-${id}`);

function markCard() {
  workspace.querySelector(".card[aria-current]")?.removeAttribute("aria-current");
  cardOf(pane.dataset.task)?.setAttribute("aria-current", "true");
}

/** Make the pane show what the address says. */
async function showAddress() {
  const ticket = (latest = Symbol());
  const [id, previous] = [taskAt(location), pane.dataset.task];
  let html = '<aside id="pane" class="pane" hidden></aside>';
  try {
    if (id) html = await fetchText(`${location.pathname}pane/${location.search}`);
  } catch {
    // The whole page says what is wrong.
    return location.reload();
  }
  if (ticket !== latest) return;
  morph(pane, parse(html).getElementById("pane"));
  setTitle(id ? `${pane.dataset.title} · ${title}` : title);
  markCard();
  if (!id) return cardOf(previous)?.querySelector(".card-title").focus();
  if (id === previous) return;
  pane.focus({ preventScroll: true });
  cardOf(id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function go(path, query = []) {
  const search = new URLSearchParams([...filterQuery(), ...query]).toString();
  const address = path + (search && `?${search}`);
  // The tabs of one task share an entry in the history.
  history[path === location.pathname ? "replaceState" : "pushState"](null, "", address);
  showAddress();
}

on("click", "#main a[href]", (link, event) => {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || link.origin !== location.origin) return;
  if (!taskAt(link) || link.hash) return;
  event.preventDefault();
  if (link.matches(".tabs > [aria-current]")) return;
  go(link.pathname, new URLSearchParams(link.search));
});
on("click", "#pane-tools [data-close]", () => go(boardUrl));
// Updates leave an open menu alone, so it catches up once it is closed.
on("toggle", "#task-menu", (menu, event) => event.newState === "closed" && refresh(pane), true);
on("click", "[data-widen]", () => workspace.classList.toggle("pane-wide"));
document.addEventListener("open-task", (event) => go(`${boardUrl}tasks/${event.detail.id}/`));
document.getElementById("board").addEventListener("live:updated", markCard);
addEventListener("popstate", showAddress);

markCard();
cardOf(pane.dataset.task)?.scrollIntoView({ block: "nearest", inline: "nearest" });
