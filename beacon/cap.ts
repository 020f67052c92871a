import { now } from "./page";
import { leaveOut } from "./queue";

/** Returns a gate that lets `limit` events through at once, and as many again each minute. It counts the rest. */
export const cap = (type: string, limit: number) => {
  let tokens = limit;
  let filled = 0;
  return () => {
    const time = now();
    tokens = Math.min(limit, tokens + ((time - filled) * limit) / 60_000);
    filled = time;
    if (tokens >= 1) return tokens--;
    leaveOut(type);
  };
};
