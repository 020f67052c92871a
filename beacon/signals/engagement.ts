import { isHidden, listen, now, onHide } from "../page";
import { report } from "../send";
import type { View } from "../view";
import { currentView, onViewEnd } from "./pageviews";

/** A visible page counts as in use for this long after the last sign of life. */
const IDLE_AFTER = 60_000;

export const watchEngagement = () => {
  let ms = 0;
  let reported = 0;
  let scroll: number | undefined;
  let visible = !isHidden();
  let counted = now();
  let lastUse = counted;

  const count = () => {
    const time = now();
    if (visible) ms += Math.max(0, Math.min(time, lastUse + IDLE_AFTER) - counted);
    counted = time;
  };
  const use = () => {
    count();
    lastUse = counted;
  };
  // Not measured as a view ends: by then a router may have drawn the next page.
  const measure = () => {
    const seen = (scrollY + innerHeight) / (document.documentElement.scrollHeight || 1);
    scroll = Math.max(scroll ?? 0, Math.min(100, Math.round(100 * seen)));
  };
  const send = (view: View) => {
    count();
    if (ms > reported) report(view, { type: "engagement", ms: Math.round(ms), scroll });
    reported = ms;
  };

  for (const type of ["pointerdown", "pointermove", "keydown", "scroll"]) listen(type, use);
  for (const type of ["pointerdown", "scroll"]) listen(type, measure);
  onHide(() => {
    const view = currentView();
    if (visible) measure();
    send(view);
    visible = false;
  });
  for (const type of ["visibilitychange", "pageshow"]) {
    listen(type, () => {
      if (isHidden()) return;
      use();
      visible = true;
    });
  }
  onViewEnd.push((view) => {
    send(view);
    use();
    ms = reported = 0;
    scroll = undefined;
  });
};
