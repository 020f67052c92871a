import { attempt, listen, onHide, warn } from "./page";
import { hooks } from "./queue";
import { sendAll } from "./send";
import { track, watchClicks } from "./signals/custom";
import { watchDocument } from "./signals/document";
import { watchEngagement } from "./signals/engagement";
import { reportError, watchErrors } from "./signals/errors";
import { watchFetch } from "./signals/fetch";
import { setRoute, watchPageviews } from "./signals/pageviews";
import { watchRequests } from "./signals/requests";
import { watchScripts } from "./signals/scripts";
import { watchVitals } from "./signals/vitals";
import { watchXhr } from "./signals/xhr";
import { isOwnHost, settings } from "./tag";

const SIGNALS = [
  watchPageviews,
  watchErrors,
  watchVitals,
  watchEngagement,
  watchDocument,
  watchRequests,
  watchFetch,
  watchXhr,
  watchScripts,
  watchClicks,
];

const methods: Raah.Methods = {
  track,
  error: (error) => reportError(error),
  route: setRoute,
  beforeSend: (hook) => hooks.push(hook),
};

const run = ([name, ...args]: Raah.Call) => Reflect.apply(methods[name], undefined, args);

attempt(() => {
  window.raah ??= { q: [] };
  const api: Raah.Api & { loaded?: true } = window.raah;
  if (api.loaded) return;
  api.loaded = true;
  api.q ??= [];
  // The methods exist even where nothing is sent, so that a page which calls them works on every host.
  for (const name of Object.keys(methods) as (keyof Raah.Methods)[]) {
    api[name] = (...args: unknown[]) => void api.q.push([name, ...args] as Raah.Call);
  }

  const start = () => {
    for (const watch of SIGNALS) attempt(watch);
    // Added last, so that it runs once every signal has said its last word.
    onHide(sendAll);
    api.q.push = (call) => {
      attempt(() => run(call));
      return 0;
    };
    for (const call of api.q.splice(0)) api.q.push(call);
  };

  if (!isOwnHost(location.hostname)) {
    api.q.push = () => 0;
    warn(`nothing is sent: ${location.hostname} is not in data-domain="${settings.domain}"`);
  } else if (document.prerendering) listen("prerenderingchange", start);
  else start();
});
