// <run-transcript> holds a moving window of a run's pages, so its size stays the same however long the run.
import { coalesced, fetchText, parse } from "./dom.js";
import { morph } from "./live.js";
import { keepingPlace } from "./scroll.js";

const PAUSE = 100;
const NEAR = 600; // px from an end at which more is fetched
const FAR = 2400; // px out of sight past which a page is dropped
const AT_END = 24;
const PAGES_KEPT = 4;
const MOST_BEHIND = 6; // pages; a follower that lags more jumps to the end

const numberOf = (page) => Number(page.dataset.page);

class Transcript extends HTMLElement {
  #following = true;
  #stale = true;
  #lastPage = 0;
  #sync = coalesced(() => this.#step(), PAUSE);
  #resized = new ResizeObserver(() => {
    if (this.#following) this.#toEnd();
    this.#sync();
  });

  connectedCallback() {
    if (!this.list) this.#wire();
    this.#resized.observe(this.scroller);
  }

  disconnectedCallback() {
    this.#resized.disconnect();
  }

  #wire() {
    this.scroller = this.querySelector(".transcript-scroll");
    this.list = this.querySelector(".transcript-pages");
    this.latest = this.querySelector(".transcript-latest");
    this.scroller.addEventListener("scroll", () => this.#moved());
    // What is being unfolded stays under the pointer.
    this.list.addEventListener("click", (event) => event.target.closest("summary") && this.#follow(false));
    this.addEventListener("toggle", () => this.#moved(), true);
    this.closest("details")?.addEventListener("toggle", this.#sync);
    this.latest.addEventListener("click", () => {
      this.#follow(true);
      this.#toEnd();
      this.#sync();
    });
    this.addEventListener("live:message", (event) => {
      event.preventDefault();
      this.#stale = true;
      this.#sync();
    });
  }

  get #below() {
    return this.scroller.scrollHeight - this.scroller.scrollTop - this.scroller.clientHeight;
  }

  get #pagesAfter() {
    return this.list.lastElementChild ? this.#lastPage - numberOf(this.list.lastElementChild) : Infinity;
  }

  #follow(following) {
    this.#following = following;
    this.latest.hidden = following;
  }

  #toEnd() {
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  #moved() {
    this.#follow(this.#below < AT_END && (this.#following || this.#pagesAfter === 0));
    this.#sync();
  }

  /** The query for what is missing most, or nothing when all that can be seen is here. */
  #wanted() {
    if (this.#following && this.#pagesAfter > MOST_BEHIND) return {};
    const pages = [...this.list.children];
    const open = pages.find((page) => !("settled" in page.dataset));
    const next = numberOf(open ?? pages.at(-1)) + (open ? 0 : 1);
    const atEnd = this.#following || this.#below < NEAR;
    if (this.#stale && (open || atEnd)) return { first: next };
    if (atEnd && this.#pagesAfter > 0) return { first: numberOf(pages.at(-1)) + 1 };
    const top = numberOf(pages[0]);
    if (top > 0 && this.scroller.scrollTop < NEAR) return { first: top - 2, last: top - 1 };
  }

  async #step() {
    if (!this.isConnected || this.closest("details:not([open])")) return;
    const query = this.#wanted();
    if (!query) return;
    const stale = this.#stale;
    if (!("last" in query)) this.#stale = false;
    try {
      this.#show(parse(await fetchText(`${this.dataset.url}?${new URLSearchParams(query)}`)).firstElementChild);
    } catch (error) {
      this.#stale ||= stale;
      throw error;
    }
    this.#sync();
  }

  #show(answer) {
    const running = "running" in answer.dataset;
    this.#lastPage = Number(answer.dataset.lastPage);
    keepingPlace(this.scroller, this.list.querySelectorAll(".entry"), () => {
      this.toggleAttribute("data-loaded", true);
      this.toggleAttribute("data-running", running);
      this.#merge([...answer.children]);
    });
    if (this.#following) this.#toEnd();
    keepingPlace(this.scroller, this.list.querySelectorAll(".entry"), () => this.#trim());
    if (running) this.dataset.live = this.dataset.topic;
  }

  #merge(pages) {
    if (pages.length && numberOf(pages[0]) > numberOf(this.list.lastElementChild ?? pages[0]) + 1) this.list.replaceChildren();
    for (const page of pages) {
      const next = [...this.list.children].find((each) => numberOf(each) >= numberOf(page));
      if (next?.id === page.id) morph(next, page);
      else this.list.insertBefore(page, next ?? null);
    }
  }

  #trim() {
    const view = this.scroller.getBoundingClientRect();
    const far = [...this.list.children].filter((page) => {
      const box = page.getBoundingClientRect();
      return box.bottom < view.top - FAR || box.top > view.bottom + FAR;
    });
    if (this.list.childElementCount > PAGES_KEPT) for (const page of far) page.remove();
  }
}

customElements.define("run-transcript", Transcript);
