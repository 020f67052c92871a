import type { ChartData } from "./data";

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** What the tooltip says of one bucket. */
export function readout(data: ChartData, bucket: number): HTMLElement[] {
  const several = data.series.filter((series) => !series.titles).length > 1;
  const rows = data.series.map((series) => {
    const earlier = series.titles && `${several ? `${series.label}, ` : ""}${series.titles[bucket] ?? "Before"}`;
    const dot = element("span", `dot ink-${series.colour}${earlier ? " faint" : ""}`);
    return element("p", "", dot, `${earlier || series.label} `, element("b", "push", series.texts[bucket] ?? "–"));
  });
  const markers = data.markers.filter((marker) => marker.bucket === bucket);
  return [
    element("strong", "", `${data.titles[bucket]}${bucket === data.unfinished ? " (so far)" : ""}`),
    ...rows,
    ...markers.slice(0, 5).map((marker) => element("p", "muted", marker.label)),
    ...(markers.length > 5 ? [element("p", "muted", `and ${markers.length - 5} more`)] : []),
  ];
}

/** What can be done with a stretch of buckets. */
export function offers(data: ChartData, first: number, last: number): HTMLElement[] {
  const links = data.actions.map(({ label, url }, at) => {
    const target = new URL(url, location.href);
    target.searchParams.delete("period");
    target.searchParams.set("from", data.bounds[first] ?? "");
    target.searchParams.set("to", data.bounds[last + 1] ?? "");
    const link = element("a", `button small${at ? "" : " primary"}`, label);
    link.setAttribute("href", target.href);
    return link;
  });
  const title = first === last ? data.titles[first] : `${data.ticks[first]} – ${data.ticks[last]}`;
  return [element("strong", "", title ?? ""), element("div", "row", ...links)];
}
