// A suggestion fills the field that it names.
import { on } from "./dom.js";

on("click", "[data-suggest]", (button) => {
  const field = button.form.elements[button.dataset.suggest];
  field.value = button.value;
  field.focus();
});
