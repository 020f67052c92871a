import { type MetricType, onCLS, onFCP, onINP, onLCP } from "web-vitals";
import { attempt } from "../page";
import { waiting } from "../queue";
import { report } from "../send";
import { pageKey } from "../urls";
import type { View } from "../view";
import { explainCLS, explainLCP, watchInteractions } from "./attribution";
import { documentView, views } from "./pageviews";
import { activationStart, documentTiming } from "./timing";

/** The browser's first navigation within a view, and the vitals reported for the view so far. */
interface Measured {
  navigation: number;
  vitals: Record<string, { id: string; value: number }>;
}

const measured = new WeakMap<View, Measured>();
const softViews = new Map<number, View | undefined>();

const viewOf = ({ navigationId, navigationURL }: MetricType) => {
  if (!softViews.has(navigationId)) {
    const key = pageKey(new URL(navigationURL as string));
    softViews.set(
      navigationId,
      views.find((view) => view.key === key),
    );
  }
  return softViews.get(navigationId);
};

const record = (metric: MetricType, explain?: (metric: never) => object) => {
  const { name, id, value, navigationId } = metric;
  const soft = metric.navigationType === "soft-navigation";
  const view = soft ? viewOf(metric) : documentView;
  if (!view) return;

  const state = measured.get(view) ?? { navigation: view === documentView && soft ? -1 : navigationId, vitals: {} };
  measured.set(view, state);
  // A new query is a navigation to the browser, but the same view to Raah: its load stands, and the worst shift
  // and interaction count.
  if (soft && navigationId !== state.navigation && (name === "LCP" || name === "FCP")) return;
  const earlier = state.vitals[name];
  if (earlier && earlier.id !== id && earlier.value >= value) return;
  state.vitals[name] = { id, value };

  const event: Raah.VitalEvent = {
    type: "vital",
    name,
    value: +value.toFixed(name === "CLS" ? 4 : 0),
    ...explain?.(metric as never),
  };
  const queued = waiting(view, name);
  if (queued) Object.assign(queued, event);
  else report(view, event, name);
};

export const watchVitals = () => {
  // Each change is taken as it comes, while its element is still on the page.
  const options = () => ({ reportAllChanges: true, reportSoftNavs: true });
  const recorder =
    <Metric extends MetricType>(explain?: (metric: Metric) => object) =>
    (metric: Metric) =>
      attempt(() => record(metric, explain));

  onFCP(recorder(), options());
  onLCP(recorder(explainLCP), options());
  onCLS(recorder(explainCLS), options());
  onINP(recorder(watchInteractions()), options());

  // web-vitals would wait for the load event, and so miss the visitors who gave up on a slow page.
  const firstByte = documentTiming()?.responseStart;
  if (firstByte) {
    report(documentView, {
      type: "vital",
      name: "TTFB",
      value: Math.round(Math.max(0, firstByte - activationStart())),
    });
  }
};
