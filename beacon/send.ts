// Decides when batches leave, and tries them again.
import { later, now, warn } from "./page";
import { type Batch, byteLength, enqueue, nextDue, seal } from "./queue";
import { ingestUrl } from "./tag";
import type { View } from "./view";

const BATCH_DELAY = 5000;
const EARLY_FLUSH_EVENTS = 50;
const KEEPALIVE_BYTES = 65_536;
const MAX_UNSENT = 50;

// Taken before it is wrapped, so that Raah never times its own requests.
const plainFetch = window.fetch;

const unsent = new Set<Batch>();
let keptAlive = 0;
let failures = 0;
let pausedUntil = 0;
let timer: number | undefined;
let timerDue = Infinity;
let hiding = false;

/** Sends at `time`, or as soon as a pause after a failure has ended. */
export const sendAt = (time: number) => {
  const due = Math.max(time, pausedUntil);
  if (due >= timerDue) return;
  timerDue = due;
  clearTimeout(timer);
  timer = later(sendNext, due - now() + 1);
};

/** One request at a time, so that a page view arrives before what belongs to it. */
const sendNext = () => {
  timerDue = Infinity;
  if (now() < pausedUntil) return sendAt(0);
  const batch = [...unsent][0] ?? seal();
  if (batch) post(batch, !failures);
  else sendAt(nextDue());
};

const post = async (batch: Batch, outlivePage: boolean) => {
  if (batch.sending) return;
  batch.sending = true;
  unsent.add(batch);

  const body = batch.body();
  const bytes = byteLength(body);
  const keepalive = outlivePage && keptAlive + bytes <= KEEPALIVE_BYTES;
  let response: Response | undefined;
  let answer = "";
  if (keepalive) keptAlive += bytes;
  try {
    response = await plainFetch(ingestUrl, {
      method: "POST",
      body,
      keepalive,
      credentials: "omit",
      referrerPolicy: "no-referrer",
      signal: AbortSignal.timeout?.(30_000),
    });
    // The browser frees the keepalive allowance only once the answer has been read.
    answer = await response.text();
  } catch {
    // Tried again below.
  }
  if (keepalive) keptAlive -= bytes;
  batch.sending = false;

  if (response && response.status < 500 && response.status !== 429) {
    if (!response.ok) warn(answer);
    unsent.delete(batch);
    failures = pausedUntil = 0;
  } else {
    const backOff = Math.min(2 ** failures++, 60) * (1 + Math.random() / 2);
    pausedUntil = now() + 1000 * Math.max(backOff, Number(response?.headers.get("Retry-After")) || 0);
  }
  sendAt(unsent.size ? 0 : nextDue());
};

/** The page may never run again: everything goes at once, the most important within the keepalive allowance. */
export const sendAll = () => {
  hiding = true;
  later(() => {
    hiding = false;
  });
  while (unsent.size < MAX_UNSENT) {
    const batch = seal(true);
    if (!batch) break;
    unsent.add(batch);
  }
  for (const batch of [...unsent].sort((a, b) => a.rank - b.rank)) post(batch, true);
};

/** Queues an event that happened at `time`. Under a `key`, it can be found and updated while it waits. */
export const report = (view: View, event: Raah.Event, key?: string, time = now()) => {
  const due = now() + (event.type === "pageview" || event.type === "custom" ? 0 : BATCH_DELAY);
  sendAt(enqueue({ view, event, time, key, due }) < EARLY_FLUSH_EVENTS ? due : 0);
  // The page's own handlers, and some of web-vitals', run after Raah's.
  if (hiding) queueMicrotask(sendAll);
};
