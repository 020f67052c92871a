// Events wait here until they are sealed into a batch, whose number and content never change.
import { attempt, now } from "./page";
import { isOn, settings } from "./tag";
import type { View } from "./view";

/** A page's keepalive requests share 64 KiB, so Raah leaves room for the page's own. */
const BATCH_BYTES = 16_000;
const MAX_QUEUED = 1000;
const DAY = 864e5;
/** What matters most comes first. */
const TYPES = ["pageview", "vital", "engagement", "custom", "error", "blocking", "request"];

interface Item {
  view: View;
  event: Raah.Event;
  time: number;
  /** When it should leave. */
  due: number;
  key?: string;
}

export interface Batch {
  /** The lowest goes first when not all can go. */
  rank: number;
  body: () => string;
  sending?: boolean;
}

export const hooks: Raah.BeforeSend[] = [];

let items: Item[] = [];
let capped: Record<string, number> | undefined;

const rankOf = (item: Item) => TYPES.indexOf(item.event.type);

export const byteLength = (text: string) => new TextEncoder().encode(text).length;

/** Counts what a cap left out, so that the site's owner is told. */
export const leaveOut = (type: string) => {
  capped ??= {};
  capped[type] = (capped[type] ?? 0) + 1;
};

/** The waiting event that was added under `key`, for a signal to update. */
export const waiting = <Type extends Raah.Event>(view: View, key: string) =>
  items.find((item) => item.key === key && item.view === view)?.event as Type | undefined;

/** Returns how many events wait. A full queue keeps room for page views and vitals. */
export const enqueue = (item: Item) => {
  if (items.length < (rankOf(item) < 3 ? 2 * MAX_QUEUED : MAX_QUEUED)) items.push(item);
  else leaveOut(item.event.type);
  return items.length;
};

export const nextDue = () => Math.min(...items.map((item) => Math.max(item.due, item.view.heldUntil)));

/** The event as the page's hooks leave it. One that a hook throws on is dropped: it may hold what the hook hides. */
const edited = (event: Raah.Event, page: Raah.Page) =>
  attempt(() => {
    for (const hook of hooks) {
      const result = hook(event, page);
      if (result === null || result === false) return;
      if ((result as Raah.Event | undefined)?.type) event = result as Raah.Event;
    }
    return JSON.stringify(event);
  });

/** Takes the most important events of one view out of the queue. */
export const seal = (evenHeld?: boolean): Batch | undefined => {
  items.sort((a, b) => rankOf(a) - rankOf(b));
  const first = items.find((item) => evenHeld || item.view.heldUntil <= now());
  if (!first) return;

  const { view } = first;
  const events: [Raah.Event, number][] = [];
  let page = view.page;
  let bytes = 0;
  items = items.filter((item) => {
    if (item.view !== view || bytes > BATCH_BYTES || events.length > 400) return true;
    // Each event's hooks start from the page as it is, so that an edit is never applied twice.
    const copy = { ...view.page };
    const json = edited(item.event, copy);
    if (json) {
      if (!bytes) page = copy;
      bytes += byteLength(json);
      events.push([JSON.parse(json), item.time]);
    }
    return false;
  });
  if (!bytes) return seal(evenHeld);

  const head = {
    pid: settings.pid,
    view: view.id,
    seq: view.seq++,
    ...page,
    release: settings.release,
    language: navigator.language,
    hash: isOn("hash") || undefined,
    touch: navigator.maxTouchPoints > 1 || undefined,
    bot: navigator.webdriver || "Cypress" in window || undefined,
    gpc: (navigator as { globalPrivacyControl?: boolean }).globalPrivacyControl || undefined,
    capped,
  };
  capped = undefined;
  const aged = ([event, time]: [Raah.Event, number]) => ({ ...event, age: Math.min(Math.round(now() - time), DAY) });
  return { rank: rankOf(first), body: () => JSON.stringify({ ...head, events: events.map(aged) }) };
};
