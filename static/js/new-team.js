// A suggestion fills the field that it names.
import { on } from "./dom.js";

on("click", "[data-fill]", (button) => {
  const field = button.form.elements[button.dataset.fill];
  field.value = button.value;
  field.focus();
});
