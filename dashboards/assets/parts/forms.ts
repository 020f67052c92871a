import { on } from "./events";

on("submit", "form[data-confirm]", (form, event) => {
  if (!confirm(form.dataset.confirm)) event.preventDefault();
});

on("change", "[data-submit-on-change]", (element) => element.closest("form")?.requestSubmit());
