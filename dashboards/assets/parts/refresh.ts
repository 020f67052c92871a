// An element with an id and data-refresh="SECONDS" fetches itself anew, but not from under someone who is using it.
import htmx from "htmx.org";

async function refresh(): Promise<void> {
  const live = document.querySelector<HTMLElement>("[data-refresh]");
  const inUse = live?.querySelector(":focus-visible, :active, time-chart:hover, .chart-offer:not([hidden])");
  try {
    if (live && !inUse && !document.hidden) {
      await htmx.ajax("get", location.href, { source: live, target: live, select: `#${live.id}`, swap: "outerHTML" });
    }
  } catch {
    // The server may be restarting. The next turn tries again.
  }
  setTimeout(refresh, 1000 * Number(live?.dataset.refresh ?? 3));
}

setTimeout(refresh, 3000);
