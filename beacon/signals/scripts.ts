// What scripts cost: the load of those from other hosts, and the time for which any held the main thread.
import { cap } from "../cap";
import { observe, onHide } from "../page";
import { waiting } from "../queue";
import { report } from "../send";
import { scriptUrl } from "../tag";
import { bare } from "../urls";
import { currentView } from "./pageviews";
import { requestEvent } from "./timing";

interface LongFrame extends PerformanceEntry {
  scripts: { sourceURL: string; duration: number }[];
}

// Raah's own address is no use: the browser lays to it whatever a page does right after a wrapped fetch.
const isOthers = (url: string) => url.startsWith("http") && url !== scriptUrl;

export const watchScripts = () => {
  const admit = cap("request", 100);
  onHide(
    observe<PerformanceResourceTiming>("resource", (entry) => {
      const { name, initiatorType } = entry;
      // A preloaded script is listed under the link that asked for it.
      const isScript = initiatorType === "script" || (/link|other/.test(initiatorType) && /\.m?js$/.test(bare(name)));
      if (isScript && isOthers(name) && new URL(name).host !== location.host && admit()) {
        report(currentView(), requestEvent("script", entry), undefined, entry.startTime);
      }
    }),
  );

  onHide(
    observe<LongFrame>("long-animation-frame", (frame) => {
      const view = currentView();
      for (const { sourceURL, duration } of frame.scripts) {
        if (!isOthers(sourceURL)) continue;
        const url = bare(sourceURL);
        const ms = Math.round(duration);
        const queued = waiting<Raah.Event & { ms: number }>(view, url);
        if (queued) queued.ms += ms;
        else report(view, { type: "blocking", url, ms }, url);
      }
    }),
  );
};
