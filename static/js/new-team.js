// The form for a new team.
import { isComposing, on } from "./dom.js";
import { fill } from "./overlays.js";

const form = document.querySelector(".new-team");

// A suggestion fills the field that it names.
on("click", "[data-suggest]", (button) => {
  const field = form.elements[button.dataset.suggest];
  fill(field, button.value);
  field.focus();
});

// Enter picks a folder or ends a name. Work starts only by the button, or by Ctrl+Enter.
on("keydown", ".new-team :is(input, select)", (_field, event) => {
  if (event.key === "Enter" && !event.ctrlKey && !event.metaKey && !isComposing(event)) event.preventDefault();
});

function markFolder() {
  const folder = form.elements.repo;
  const wasDisabled = folder.disabled;
  folder.disabled = form.matches(":has([data-no-repository] [name=template]:checked)");
  // A disabled field is not sent, so the panel may not have looked at the folder yet.
  if (wasDisabled && !folder.disabled) folder.dispatchEvent(new Event("restored", { bubbles: true }));
}

form.addEventListener("change", markFolder);
addEventListener("pageshow", markFolder);
