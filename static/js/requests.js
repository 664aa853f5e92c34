// What every htmx request shares: the CSRF token, and how success and refusal are shown.
import { toast } from "./toasts.js";

const page = document.body.dataset;

export function complain(source, text) {
  const place = source.closest?.("form")?.querySelector(".form-error");
  if (!place) return toast(text, { error: true });
  place.textContent = text;
  place.scrollIntoView({ block: "nearest" });
}

document.addEventListener("htmx:config:request", (event) => {
  const { request, sourceElement } = event.detail.ctx;
  request.headers["X-CSRFToken"] = page.csrf;
  // A second click or Enter must not do the deed twice.
  if (request.method === "POST" && sourceElement.classList.contains("htmx-request")) event.preventDefault();
});

document.addEventListener("htmx:after:request", (event) => {
  const { request, response, sourceElement: source, text } = event.detail.ctx;
  if (response.status >= 400) {
    const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
    if (!response.headers.has("HX-Redirect")) complain(source, explained ? text : page.textFailed);
  } else if (request.method === "POST") {
    source.closest("form")?.querySelector(".form-error")?.replaceChildren();
    if (source.matches("form[data-reset]")) clearSent(source, request.body);
    if (response.status === 204) source.closest("dialog")?.close();
  }
});

/** Empty a form, but for what was typed while its request was under way. */
function clearSent(form, sent) {
  const lines = (text) => text.replaceAll("\r\n", "\n");
  const later = [...form.querySelectorAll("textarea")].map((field) => {
    const old = lines(sent.get(field.name) ?? "");
    return [field, field.value.startsWith(old) ? field.value.slice(old.length) : field.value];
  });
  form.reset();
  for (const [field, text] of later) field.value = text;
}

document.addEventListener("htmx:error", (event) => {
  const { ctx, error } = event.detail;
  if (ctx && !ctx.response && error?.name !== "AbortError") complain(ctx.sourceElement, page.textUnreachable);
});

document.addEventListener("htmx:confirm", (event) => {
  event.preventDefault();
  const { ctx, issueRequest, dropRequest } = event.detail;
  const source = ctx.sourceElement;
  const dialog = document.getElementById("confirm");
  const yes = dialog.querySelector("[value=yes]");
  // The question is the heading, and what follows it says what will happen.
  const end = ctx.confirm.lastIndexOf("?") + 1 || ctx.confirm.length;
  dialog.querySelector("h2").textContent = ctx.confirm.slice(0, end);
  dialog.querySelector("p").textContent = ctx.confirm.slice(end).trim();
  const label = source.matches("button") ? source.ariaLabel || source.textContent.trim() : source.dataset.dangerLabel;
  yes.textContent = label || yes.dataset.fallback;
  yes.classList.toggle("danger", source.matches(".danger, [data-danger-label]"));
  dialog.returnValue = "";
  dialog.addEventListener("close", () => (dialog.returnValue ? issueRequest() : dropRequest()), { once: true });
  dialog.showModal();
});
