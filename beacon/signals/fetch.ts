import { attempt, wrap } from "../page";
import { beginRequest } from "./requests";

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

    // The page gets the derived promise. Were it given the first, a rejection that it ignores would count as handled.
    return pending.then(
      (response) => {
        attempt(() => end(response.status || "opaque"));
        return response;
      },
      (error) => {
        const name = error?.name;
        end(name === "TimeoutError" ? "timeout" : signal?.aborted || name === "AbortError" ? "cancelled" : 0);
        throw error;
      },
    );
  });
