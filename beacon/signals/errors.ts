import { cap } from "../cap";
import { listen } from "../page";
import { waiting } from "../queue";
import { report } from "../send";
import { withoutQueries } from "../urls";
import { currentView } from "./pageviews";

const MAX_MESSAGE = 1000;
const MAX_STACK = 4000;
const MAX_KNOWN = 50;

const admit = cap("error", 30);
/** Errors that passed the cap once. Their repeats only raise a count, so their totals stay exact. */
const known = new Set<string>();

const text = (value: unknown, limit: number) =>
  typeof value === "string" && value ? withoutQueries(value.slice(0, limit)) : undefined;

/** Anything can be thrown. Of an object only the name, message and stack are read: the rest may be a response. */
export const reportError = (thrown: unknown, kind: Raah.ErrorEvent["kind"] = "error") => {
  const error = Object(thrown) as Partial<Error>;
  const name = text(error.name, 100);
  const stack = text(error.stack, MAX_STACK);
  const fallback = error === thrown ? (name ?? {}.toString.call(thrown)) : String(thrown);
  const message = text(error.message, MAX_MESSAGE) ?? text(fallback, MAX_MESSAGE) ?? "(empty)";

  const view = currentView();
  const key = [kind, name, message, stack].join();
  const queued = waiting<Raah.ErrorEvent>(view, key);
  if (queued) queued.count++;
  else if (known.has(key) || admit()) {
    if (known.size < MAX_KNOWN) known.add(key);
    report(view, { type: "error", kind, name, message, stack, count: 1 }, key);
  }
};

export const watchErrors = () => {
  listen<ErrorEvent>("error", ({ error, message, filename, lineno, colno }) => {
    // An image or script that fails to load raises an event of the same name, with no message.
    if (!message) return;
    const place = filename && `    at ${filename}:${lineno}:${colno}`;
    // A syntax error's stack has no frame, and a thrown string has no stack.
    reportError(
      /:\d+/.test(error?.stack) ? error : { name: error?.name, message: error?.message ?? message, stack: place },
    );
  });
  listen<PromiseRejectionEvent>("unhandledrejection", (event) => reportError(event.reason, "rejection"));
};
