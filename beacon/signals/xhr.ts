import { attempt, listen, wrap } from "../page";
import { beginRequest, CANCELLED } from "./requests";

interface State {
  method: string;
  url: unknown;
  end?: (outcome: number) => void;
}

export const watchXhr = () => {
  const states = new WeakMap<XMLHttpRequest, State>();
  const { prototype } = XMLHttpRequest;

  wrap(prototype, "open", (call, [method, url], xhr) => {
    attempt(() => {
      const earlier = states.get(xhr);
      // Opening again ends the request before: a poll does so from its own handler, which may run ahead of Raah's.
      if (earlier) earlier.end?.(xhr.readyState === 4 ? xhr.status : CANCELLED);
      else {
        // A failure or a time-out leaves the status at 0.
        listen("abort", () => xhr.readyState !== 1 && states.get(xhr)?.end?.(CANCELLED), xhr);
        listen("loadend", () => xhr.readyState !== 1 && states.get(xhr)?.end?.(xhr.status), xhr);
      }
      states.set(xhr, { method, url });
    });
    return call();
  });

  wrap(prototype, "send", (call, _, xhr) => {
    const state = states.get(xhr);
    attempt(() => {
      if (state) state.end ??= beginRequest(state.url, state.method, () => xhr.raah);
    });
    return call();
  });
};
