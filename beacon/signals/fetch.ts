import { attempt, wrap } from "../page";
import { scriptUrl } from "../tag";
import { beginRequest, CANCELLED, OPAQUE } from "./requests";

/** Chromium withholds `unhandledrejection` from the page if the error's top frame is in another origin's script. */
const hideOwnFrames = (error?: Error) => {
  if (!error?.stack?.includes(scriptUrl)) return;
  error.stack = error.stack
    .split("\n")
    .filter((frame) => !frame.includes(scriptUrl))
    .join("\n");
};

export const watchFetch = () =>
  wrap(window, "fetch", (call, [input, init]) => {
    let signal: AbortSignal | null | undefined;
    const end = attempt(() => {
      // Not `instanceof`, which misses a Request from another frame.
      const request = (input as Request | undefined)?.url ? (input as Request) : undefined;
      const note = init?.raah;
      signal = init?.signal ?? request?.signal;
      return beginRequest(request?.url ?? input, init?.method ?? request?.method ?? "GET", () => note);
    });
    const pending = call();
    if (!end || !pending?.then) return pending;

    pending.then(
      (response) => end(response?.status || OPAQUE),
      (error) => {
        const cancelled = signal?.aborted ? error?.name !== "TimeoutError" : error?.name === "AbortError";
        end(cancelled ? CANCELLED : 0);
        attempt(() => hideOwnFrames(error));
      },
    );
    // A fresh promise, so that a rejection which the page ignores still counts as unhandled.
    return pending.then();
  });
