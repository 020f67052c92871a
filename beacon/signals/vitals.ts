import { type MetricType, onCLS, onFCP, onINP, onLCP } from "web-vitals";
import { attempt } from "../page";
import { waiting } from "../queue";
import { report } from "../send";
import { pageKey } from "../urls";
import { explainCLS, explainLCP, watchInteractions } from "./attribution";
import { documentView, views } from "./pageviews";
import { activationStart, documentTiming } from "./timing";

const record = (metric: MetricType, explain?: (metric: never) => object) => {
  const { name, value } = metric;
  const softId = metric.navigationType === "soft-navigation" ? metric.navigationId : 0;
  const view = softId
    ? (views.find((view) => view.softId === softId) ??
      views.find((view) => view.key === pageKey(new URL(metric.navigationURL as string))))
    : documentView;
  if (!view) return;

  // A new query is a navigation to the browser, but the same view to Raah: its load stands, and the worst shift
  // and interaction count.
  view.softId ??= softId;
  if (view.softId !== softId && (name === "LCP" || name === "FCP" || value <= (view.vitals[name] ?? 0))) return;
  view.vitals[name] = value;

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
  const options = { reportAllChanges: true, reportSoftNavs: true };
  const recorder =
    <Metric extends MetricType>(explain?: (metric: Metric) => object) =>
    (metric: Metric) =>
      attempt(() => record(metric, explain));

  onFCP(recorder(), options);
  onLCP(recorder(explainLCP), options);
  onCLS(recorder(explainCLS), options);
  onINP(recorder(watchInteractions()), options);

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
