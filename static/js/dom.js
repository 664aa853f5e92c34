const LONGEST_REST = 3000;

/** Handle an event on whatever matches `selector`, now or after any swap. */
export function on(type, selector, handler, options) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  }, options);
}

/** Call back now, and whenever the page gains or loses elements. */
export function onPageChange(callback, attributeFilter) {
  new MutationObserver(callback).observe(document.body, { childList: true, subtree: true, attributeFilter });
  callback();
}

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** Safari ends a composition before its last keydown, which then only has the code 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** The text at a URL. A lapsed login leads to the login page. */
export async function fetchText(url) {
  const response = await fetch(url, { headers: { "HX-Request": "true" }, cache: "no-store", signal: AbortSignal.timeout(30_000) });
  if (response.status === 401) location.reload();
  if (!response.ok) throw Object.assign(new Error(`${url} answered ${response.status}`), { status: response.status });
  return response.text();
}

/**
 * A function that runs `work` soon: never twice at once, and always after the last call.
 * Between runs it rests for `pause` ms or `restRatio` times as long as the last one took, so a busy panel is asked less.
 */
export function coalesced(work, pause, restRatio = 1) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      const started = performance.now();
      let wait = pause;
      try {
        await work();
      } catch (error) {
        // A refusal would only be repeated. Anything else may pass.
        if (!(error.status < 500)) [wanted, wait] = [true, LONGEST_REST];
      }
      await new Promise((resolve) => setTimeout(resolve, Math.max(wait, Math.min(LONGEST_REST, restRatio * (performance.now() - started)))));
    }
    running = false;
  };
}
