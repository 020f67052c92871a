// The element behind a vital, and where its time went. web-vitals' own attribution would not fit the size budget.
import type { CLSMetric, INPMetric, LCPMetric } from "web-vitals";
import { listen, observe } from "../page";
import { activationStart, documentTiming } from "./timing";

type Attribution = Pick<Raah.VitalEvent, "target" | "parts">;

const MAX_SELECTOR = 100;
/** Event durations are rounded to this, so events that end this close together were painted in one frame. */
const FRAME_ROUNDING = 8;

/** Tags, ids and classes only: never text or another attribute. */
const selector = (node?: Node | null) => {
  let path = "";
  let element = node instanceof Element ? node : node?.parentElement;
  for (; element && element !== document.documentElement; element = element.parentElement) {
    // A form's `id` property can be one of its fields.
    const id = element.getAttribute("id");
    const step = id ? `#${id}` : [element.localName, ...[...element.classList].slice(0, 2)].join(".");
    if (path && path.length + step.length >= MAX_SELECTOR) break;
    path = path ? `${step}>${path}` : step;
    if (id) break;
  }
  return path || undefined;
};

/** Cuts `total` at each of `ends` in turn, so that the parts are never negative and always add up. */
const split = (total: number, ends: Record<string, number>) => {
  const parts: Record<string, number> = {};
  let start = 0;
  for (const [name, end] of Object.entries(ends)) {
    parts[name] = Math.max(0, Math.round(Math.min(end, total)) - start);
    start += parts[name];
  }
  return parts;
};

export const explainLCP = ({ entries: [paint], value, navigationStartTime }: LCPMetric): Attribution => {
  if (!paint) return {};
  const start = navigationStartTime || activationStart();
  const resource = (performance.getEntriesByName(paint.url) as PerformanceResourceTiming[])
    .filter((entry) => entry.startTime <= start + value)
    .pop();
  return {
    target: selector(paint.element),
    parts: split(value, {
      ttfb: (documentTiming()?.responseStart ?? 0) - start,
      load_delay: (resource?.requestStart || resource?.startTime || 0) - start,
      load_duration: (resource?.responseEnd ?? 0) - start,
      render_delay: value,
    }),
  };
};

export const explainCLS = ({ entries }: CLSMetric): Attribution => {
  const largest = [...entries].sort((a, b) => b.value - a.value)[0];
  return { target: selector(largest?.sources.find((source) => source.node)?.node) };
};

export const watchInteractions = () => {
  // An interaction is several events, and the slow handler is often not on the one that gives INP its value.
  const recent: PerformanceEventTiming[] = [];
  const catchUp = observe<PerformanceEventTiming>(
    "event",
    (entry) => {
      if (recent.push(entry) > 200) recent.shift();
    },
    { durationThreshold: 40 },
  );

  // An entry forgets an element that has left the page, as a close button or a link does.
  const inputs: [time: number, target?: string][] = [];
  for (const type of ["pointerdown", "keydown"]) {
    listen(type, (event) => {
      if (inputs.unshift([event.timeStamp, selector(event.target as Node)]) > 50) inputs.pop();
    });
  }

  return ({ entries: [first], value }: INPMetric): Attribution => {
    if (!first) return {};
    catchUp();
    const start = first.startTime;
    const frame = [first, ...recent].filter(
      (entry) => Math.abs(entry.startTime + entry.duration - start - value) <= FRAME_ROUNDING,
    );
    return {
      target: selector(first.target) ?? inputs.find(([time]) => time < start + 1)?.[1],
      parts: split(value, {
        input_delay: first.processingStart - start,
        processing: Math.max(...frame.map((entry) => entry.processingEnd)) - start,
        presentation_delay: value,
      }),
    };
  };
};
