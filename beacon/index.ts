import { attempt, onHide, warn } from "./page";
import { hooks } from "./queue";
import { sendAll } from "./send";
import { track } from "./signals/custom";
import { watchDocument } from "./signals/document";
import { watchEngagement } from "./signals/engagement";
import { reportError, watchErrors } from "./signals/errors";
import { watchFetch } from "./signals/fetch";
import { setRoute, watchPageviews } from "./signals/pageviews";
import { watchRequests } from "./signals/requests";
import { watchVitals } from "./signals/vitals";
import { isOwnHost, settings } from "./tag";

const STARTED = Symbol.for("raah");

const SIGNALS = [watchPageviews, watchErrors, watchVitals, watchEngagement, watchDocument, watchRequests, watchFetch];

const methods: Raah.Methods = {
  track,
  error: (error) => reportError(error),
  route: setRoute,
  beforeSend: (hook) => hooks.push(hook),
};

const run = (...calls: Raah.Call[]) => {
  for (const call of calls) attempt(() => Reflect.apply(methods[call[0]], undefined, [...call].slice(1)));
  return 0;
};

const start = (queue: Raah.Call[]) => {
  for (const watch of SIGNALS) attempt(watch);
  // Added last, so that it runs once every signal has said its last word.
  onHide(sendAll);
  queue.push = run;
  run(...queue.splice(0));
};

attempt(() => {
  window.raah ??= { q: [] };
  const api = window.raah;
  if (STARTED in api) return;
  api.q ??= [];
  Object.assign(api, { [STARTED]: true });
  // The methods exist even where nothing is sent, so that a page which calls them works on every host.
  for (const name of Object.keys(methods) as (keyof Raah.Methods)[]) {
    api[name] = (...args: unknown[]) => void api.q.push([name, ...args] as Raah.Call);
  }

  if (!settings.pid || !isOwnHost(location.hostname)) {
    api.q.push = () => 0;
    const cause = settings.pid
      ? `${location.hostname} is not in data-domain="${settings.domain}"`
      : "data-pid is missing";
    warn(`nothing is sent, as ${cause}.`);
  } else if (document.prerendering) document.addEventListener("prerenderingchange", () => start(api.q), { once: true });
  else start(api.q);
});
