// Reads the browser's timing entries.
import { now } from "../page";
import { bare } from "../urls";

const navigationEntry = () => performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming | undefined;

/** When a prerendered page was shown; else 0. */
export const activationStart = () => navigationEntry()?.activationStart ?? 0;

/** Some browsers give a first byte at 0, before it or in the future. Such an entry says nothing. */
export const documentTiming = () => {
  const entry = navigationEntry();
  return entry && entry.responseStart > 0 && entry.responseStart <= now() ? entry : undefined;
};

export const span = (start: number, end: number) => Math.round(Math.max(0, end - start) * 10) / 10;

/** Another origin hides phases and size as zeros, unless it sends Timing-Allow-Origin. They are left out. */
export const requestEvent = (kind: Raah.RequestEvent["kind"], entry: PerformanceResourceTiming): Raah.RequestEvent => ({
  type: "request",
  kind,
  url: bare(entry.name),
  duration: span(entry.startTime, entry.responseEnd),
  status: entry.responseStatus || undefined,
  bytes: entry.encodedBodySize || undefined,
  ...(entry.requestStart > 0 &&
    entry.responseStart > 0 && {
      dns: span(entry.domainLookupStart, entry.domainLookupEnd),
      tcp: span(entry.connectStart, entry.secureConnectionStart || entry.connectEnd),
      tls: span(entry.secureConnectionStart || entry.connectEnd, entry.connectEnd),
      ttfb: span(entry.requestStart, entry.responseStart),
      download: span(entry.responseStart, entry.responseEnd),
    }),
});
