// Within a report, a link or form that changes only the URL's query updates the page in place, keeping the scroll
// position. Without script, each is an ordinary link.
import htmx from "htmx.org";
import { on } from "./events";

let shown = location.search;

/** A part keeps its own state under keys that start with its id, and may have changed it since `url` was written. */
function withPartsState(url: URL, except?: string): URL {
  const now = new URLSearchParams(location.search);
  for (const { id } of document.querySelectorAll("[data-part]")) {
    const tab = now.get(`${id}.tab`);
    if (tab && id !== except) url.searchParams.set(`${id}.tab`, tab);
  }
  return url;
}

async function load(url: URL, part?: string): Promise<void> {
  const target = part ? `#${CSS.escape(part)}` : "#frame";
  const focused = document.activeElement;
  const label = focused?.textContent;
  const heading = () => document.querySelector("h1")?.textContent;
  const before = heading();
  shown = url.search;
  document.querySelector(target)?.setAttribute("aria-busy", "true");
  await htmx.ajax("get", url.href, { source: "#frame", target, select: target, swap: "outerHTML" });
  // A row that opens as a page of its own is read from the top.
  if (heading() !== before) scrollTo(0, 0);
  if (focused?.isConnected || document.activeElement !== document.body) return;
  // A keyboard user goes on from where they were.
  const twins = [...document.querySelectorAll<HTMLElement>(`${target} main :is(a, summary), main ${target} a`)];
  (twins.find((twin) => twin.textContent === label) ?? document.querySelector("main"))?.focus({ preventScroll: true });
}

function visit(url: URL, from: HTMLElement, event: Event, replace = false): void {
  if (url.pathname !== location.pathname || event.defaultPrevented || !from.closest("[data-report]")) return;
  event.preventDefault();
  const part = from.closest("[data-own-part]") ? from.closest("[data-part]")?.id : undefined;
  history[replace ? "replaceState" : "pushState"](null, "", withPartsState(url, part));
  void load(url, part);
}

function submit(form: HTMLFormElement, event: Event, replace = false): void {
  const url = new URL(form.action);
  const fields = new FormData(form, (event as SubmitEvent).submitter);
  url.search = new URLSearchParams([...fields] as string[][]).toString();
  visit(url, form, event, replace);
}

on("click", "a[href^='?']:not([download], [hx-get])", (link, event) => {
  if (!event.ctrlKey && !event.metaKey && !event.shiftKey)
    visit(new URL(link.getAttribute("href") ?? "", location.href), link, event);
});

on("submit", "form[data-in-place]", (form, event) => submit(form as HTMLFormElement, event));

let typing = 0;
on("input", "form[data-in-place] [data-search]", (input, event) => {
  clearTimeout(typing);
  typing = setTimeout(() => input.isConnected && submit(input.closest("form") as HTMLFormElement, event, true), 250);
});

addEventListener("popstate", () => {
  if (location.search === shown || !document.querySelector("[data-report]")) return;
  // A search box survives a swap, for the sake of someone who is typing. Here it must not.
  for (const box of document.querySelectorAll("[data-search]")) box.removeAttribute("id");
  void load(new URL(location.href));
});

// The browser's own page says best why a request failed.
for (const type of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(type, ({ target }) => (target as Element).id === "frame" && location.reload());
}
