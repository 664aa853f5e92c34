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
  form.elements.repo.disabled = form.matches(":has([data-no-repository] [name=template]:checked)");
}

form.addEventListener("change", markFolder);
addEventListener("pageshow", markFolder);
