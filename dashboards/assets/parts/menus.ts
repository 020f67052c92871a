import { on } from "./events";

const openMenus = () => document.querySelectorAll<HTMLDetailsElement>("details.menu[open]");

for (const type of ["click", "focusin"]) {
  document.addEventListener(type, (event) => {
    for (const menu of openMenus()) menu.open = event.composedPath().includes(menu);
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary")?.focus();
  }
});

on("input", "[data-menu-search]", (input) => {
  const text = (input as HTMLInputElement).value.toLowerCase();
  for (const item of input.parentElement?.querySelectorAll<HTMLElement>("[data-searchable]") ?? []) {
    item.hidden = !item.textContent?.toLowerCase().includes(text);
  }
});
