// One tooltip serves every element that has a data-tip. It lives outside them, where no scrolling table clips it.
const tip = Object.assign(document.createElement("div"), { id: "tip", className: "tip", role: "tooltip" });
let owner: Element | null = null;

function hide(): void {
  owner?.removeAttribute("aria-describedby");
  owner = null;
  tip.remove();
}

function show({ target }: Event): void {
  if (!(target instanceof Element) || target === tip) return;
  const element = target.closest("[data-tip]");
  if (element === owner) return;
  hide();
  tip.textContent = element?.getAttribute("data-tip") ?? "";
  if (!element || !tip.textContent) return;
  owner = element;
  element.setAttribute("aria-describedby", tip.id);
  (element.closest("main") ?? document.body).append(tip);
  const box = element.getBoundingClientRect();
  const left = Math.min(box.left + (box.width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - 24);
  const top = box.top > tip.offsetHeight + 8 ? box.top - tip.offsetHeight - 4 : box.bottom + 4;
  tip.style.left = `${Math.max(8, left) + scrollX}px`;
  tip.style.top = `${top + scrollY}px`;
}

document.addEventListener("pointerover", show);
document.addEventListener("focusin", show);
document.addEventListener("focusout", hide);
document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
