// The Schedules tab: a new schedule starts in the browser's time zone, and an example fills in the expression.
import { on } from "./dom.js";

// While capturing, so that the value is there before htmx reads it.
on("click", "[data-sends-zone]", (button) => {
  button.value = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";
}, { capture: true });

on("click", "[data-cron]", (button) => {
  const field = button.form.elements.cron;
  field.value = button.dataset.cron;
  field.dispatchEvent(new Event("input", { bubbles: true }));
});
