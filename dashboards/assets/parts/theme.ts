import { on } from "./events";

const KEY = "raah-theme";

function apply(theme: string): void {
  document.documentElement.dataset.theme = theme;
  for (const button of document.querySelectorAll<HTMLElement>("[data-set-theme]")) {
    button.ariaPressed = String(button.dataset.setTheme === theme);
  }
  document.dispatchEvent(new Event("raah:theme"));
}

const restore = () => apply(localStorage.getItem(KEY) ?? "system");

on("click", "[data-set-theme]", (button) => {
  localStorage.setItem(KEY, button.dataset.setTheme ?? "system");
  restore();
});
// Once before the first paint, and again when the buttons exist.
document.addEventListener("DOMContentLoaded", restore);
restore();
