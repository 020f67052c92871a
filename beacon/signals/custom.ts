// Custom events: from `raah.track`, from marked elements, and from links.
import { listen } from "../page";
import { report } from "../send";
import { isOn, isOwnHost } from "../tag";
import { bare } from "../urls";
import { currentView } from "./pageviews";

const PROP_PREFIX = "data-raah-prop-";
const FILE = /\.(pdf|csv|txt|epub|(doc|xls|ppt)x?|zip|gz|7z|rar|dmg|pkg|exe|msi|deb|apk|mp[34])$/i;

export const track: Raah.Methods["track"] = (name, props, options) => {
  // Copied, as the page may change its objects before the event leaves.
  const revenue = options?.revenue;
  report(currentView(), { type: "custom", name, props: { ...props }, revenue: revenue && { ...revenue } });
};

const trackMarked = (element: Element) => {
  const props: Raah.Props = {};
  for (const { name, value } of element.attributes) {
    if (name.startsWith(PROP_PREFIX)) props[name.slice(PROP_PREFIX.length)] = value;
  }
  track(element.getAttribute("data-raah-event") as string, props);
};

const trackLink = (link: HTMLAnchorElement) => {
  if (!link.protocol?.startsWith("http")) return;
  const props = { url: bare(link.href) };
  if (isOn("downloads") && (link.hasAttribute("download") || FILE.test(link.pathname))) track("File Download", props);
  else if (isOn("outbound") && !isOwnHost(link.hostname)) track("Outbound Link: Click", props);
};

/** Unlike `closest`, this also looks inside open shadow roots. */
const find = (event: Event, selector: string) =>
  (event.composedPath() as Element[]).find((element) => element.matches?.(selector));

export const watchClicks = () => {
  const clicked = (event: MouseEvent) => {
    const link = find(event, "a[href]");
    // The middle button opens a link, and does nothing to anything else.
    if (event.button > (link ? 1 : 0)) return;
    const marked = find(event, "[data-raah-event]:not(form)");
    if (marked) trackMarked(marked);
    if (link) trackLink(link as HTMLAnchorElement);
  };
  listen("click", clicked);
  listen("auxclick", clicked);
  listen("submit", (event) => {
    const form = find(event, "form[data-raah-event]");
    if (form) trackMarked(form);
  });
};
