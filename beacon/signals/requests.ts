// Joins what the wrappers saw of a request (method, status) with the browser's timing entry for it (phases, size).
import { cap } from "../cap";
import { later, listen, navigationApi, now, observe, onHide } from "../page";
import { report } from "../send";
import { ingestUrl } from "../tag";
import { bare } from "../urls";
import type { View } from "../view";
import { currentView } from "./pageviews";
import { requestEvent, span } from "./timing";

/** The page has this long to mark a request as failed, and a navigation to show that it caused a failure. */
const HOLD = 1000;
/** A body that takes longer is a stream, or was never read. Its request is timed up to the headers. */
const BODY_WAIT = 30_000;
/** The data that Next.js, SvelteKit and Nuxt fetch for pages, most of it ahead of a click that never comes. */
const ROUTER_DATA = /[?&]_rsc\b|\/_next\/data\/|\/(__data|_payload|_app\/version)\.json|\/_nuxt\/builds\//;

/** A request's outcome is its status, 0 if it failed, or one of these. */
export const CANCELLED = -1;
export const OPAQUE = -2;

interface Call {
  view: View;
  url: string;
  method: string;
  note: () => Raah.RequestNote | undefined;
  start: number;
  end?: number;
  outcome?: number;
  entry?: PerformanceResourceTiming;
}

const calls = new Set<Call>();
const admit = cap("request", 300);
const entries: PerformanceResourceTiming[] = [];
/** An entry that starts before this time may be that of a call which is no longer, or never was, in `calls`. */
let forgottenUntil = 0;
/** When the visitor last set out for another document. */
let leavingAt = 0;
let sweepDue = false;

const isWanted = (url: string) => url.startsWith("http") && url !== ingestUrl && !ROUTER_DATA.test(url);
const withoutFragment = (url: string) => url.split("#")[0];

const forget = (start: number) => {
  forgottenUntil = Math.max(forgottenUntil, start + 100);
};

const sweepSoon = () => {
  if (sweepDue) return;
  sweepDue = true;
  later(() => {
    sweepDue = false;
    sweep();
  }, HOLD / 2);
};

/** Notes the start of a request, and returns the function to call at its end. */
export const beginRequest = (address: unknown, method: string, note: Call["note"]) => {
  const url = withoutFragment(new URL(address as string, document.baseURI).href) as string;
  if (!isWanted(url)) return;
  // The cap decides before the outcome is known, so it favours neither fast requests nor successful ones.
  if (!admit()) return void forget(now());
  const call: Call = { view: currentView(), url, method: method.toUpperCase(), note, start: now() };
  calls.add(call);
  return (outcome: number) => {
    call.end ??= now();
    call.outcome ??= !outcome && call.start < leavingAt ? CANCELLED : outcome;
    sweepSoon();
  };
};

/** How badly an entry fits a call. Its start says the most: a busy page hears of a request's end late. */
const misfit = ({ url, start, end = now() }: Call, entry: PerformanceResourceTiming) =>
  entry.startTime > start - 2 && entry.startTime < end + 2 && withoutFragment(entry.name) === url
    ? 10 * Math.abs(entry.startTime - start) + Math.abs(entry.responseEnd - end)
    : Infinity;

/** Calls to one address, as in GraphQL, often overlap. A call takes its best entry, unless that fits another better. */
const claimEntry = (call: Call) => {
  const misfits = entries.map((entry) => misfit(call, entry));
  const least = Math.min(...misfits);
  const index = misfits.indexOf(least);
  const isRival = (other: Call) => !other.entry && misfit(other, entries[index] as PerformanceResourceTiming) < least;
  return least < Infinity && ![...calls].some(isRival) ? entries.splice(index, 1)[0] : undefined;
};

const finish = (call: Call, end: number) => {
  const { outcome, entry, start } = call;
  calls.delete(call);
  if (!entry) forget(start);
  if (outcome === CANCELLED) return;
  const note = call.note();
  const event: Raah.RequestEvent = {
    type: "request",
    kind: "api",
    url: bare(call.url),
    duration: span(start, end),
    // The entry of a failed request has made-up times in Firefox.
    ...(entry && outcome && requestEvent("api", entry)),
    method: call.method,
    status: outcome === OPAQUE ? undefined : outcome,
    operation: note?.operation,
    failed: note?.failed,
  };
  report(call.view, event, undefined, start);
};

const sweep = (hiding?: boolean) => {
  // A call that lost its best entry to another tries again.
  for (let left = 0; left !== entries.length; ) {
    left = entries.length;
    for (const call of calls) if (call.end) call.entry ??= claimEntry(call);
  }

  const open = new Set<string | undefined>();
  for (const call of calls) {
    const { end, outcome } = call;
    if (end) {
      const wait = call.entry || !outcome || outcome === CANCELLED ? HOLD : BODY_WAIT;
      if (now() - end >= wait || (hiding && outcome)) finish(call, end);
      else sweepSoon();
    }
    if (!call.entry) open.add(call.url);
  }
  // The rest went around the wrappers: made before this script ran, or through an earlier copy of fetch.
  // Without a status, a failure cannot be told from a cancellation.
  for (const entry of entries.splice(0)) {
    const unseen = entry.startTime > forgottenUntil && !open.has(withoutFragment(entry.name));
    if (unseen && entry.responseStatus !== 0 && admit()) {
      report(currentView(), requestEvent("api", entry), undefined, entry.startTime);
    }
  }
};

export const watchRequests = () => {
  const catchUp = observe<PerformanceResourceTiming>("resource", (entry) => {
    if (!/^(fetch|xmlhttprequest)$/.test(entry.initiatorType) || !isWanted(entry.name)) return;
    entries.push(entry);
    sweepSoon();
  });
  // Browsers fail the requests that a navigation cuts off just as if the network had. Chromium does so as the page
  // goes, and is spared the listener that would delay its navigations; others do so as the navigation starts.
  const leaving = () => {
    leavingAt = now();
  };
  if (!("chrome" in window)) listen("beforeunload", leaving);
  if (navigationApi)
    listen<NavigateEvent>("navigate", (event) => event.destination.sameDocument || leaving(), navigationApi);
  listen("pagehide", () => {
    for (const call of calls) call.outcome ||= CANCELLED;
  });
  onHide(() => {
    catchUp();
    sweep(true);
  });
};
