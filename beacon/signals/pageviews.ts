import { attempt, later, listen, navigationApi, now, wrap } from "../page";
import { report, sendAt } from "../send";
import { isOn } from "../tag";
import { bare, pageKey, pageUrl } from "../urls";
import type { View } from "../view";

/** Long enough for a slow phone to start its framework. */
const ROUTE_WAIT = 10_000;
const REMEMBERED_VIEWS = 10;

/** The latest first. */
export const views: View[] = [];
export const onViewEnd: ((view: View) => void)[] = [];

/** The view that loaded the document, or that the back-forward cache last restored. */
export let documentView: View;

let expectRoutes = isOn("route");
/** A view that began in this task. A router that redirects changes the address again before it ends. */
let unsettled: View | undefined;

const begin = (referrer: string, softId?: number) => {
  const previous = views[0];
  if (previous) {
    previous.heldUntil = 0;
    for (const handle of onViewEnd) handle(previous);
  }
  const view: View = {
    id: crypto.getRandomValues(new BigUint64Array(1)).join(),
    seq: 0,
    key: pageKey(location),
    page: { url: pageUrl(), referrer },
    heldUntil: expectRoutes ? now() + ROUTE_WAIT : 0,
    softId,
    vitals: {},
  };
  views.unshift(view);
  views.splice(REMEMBERED_VIEWS);
  report(view, { type: "pageview" });
  return view;
};

/** Looks at the address each time, so it does not matter whether a router or Raah hears of a change first. */
export const currentView = () => {
  const view = views[0] as View;
  const key = pageKey(location);
  if (key === view.key) return view;
  if (view === unsettled && !view.seq) {
    view.key = key;
    view.page.url = pageUrl();
    return view;
  }
  later(() => {
    unsettled = undefined;
  });
  unsettled = begin(bare(view.page.url));
  return unsettled;
};

export const setRoute = (pattern: string | null | undefined) => {
  const view = currentView();
  expectRoutes = true;
  view.page.route = pattern ?? undefined;
  view.heldUntil = 0;
  sendAt(0);
};

export const watchPageviews = () => {
  documentView = begin(bare(document.referrer), 0);

  listen<PageTransitionEvent>("pageshow", (event) => {
    if (!event.persisted) return;
    const { route } = currentView().page;
    documentView = begin("", 0);
    if (expectRoutes) setRoute(route);
  });
  listen("popstate", currentView);
  // The Navigation API also tells of routers that took their copy of pushState before this script ran.
  if (navigationApi) return listen("currententrychange", currentView, navigationApi);
  for (const method of ["pushState", "replaceState"] as const) {
    wrap(history, method, (call) => {
      const result = call();
      attempt(currentView);
      return result;
    });
  }
};
