import { report } from "../send";
import { documentView } from "./pageviews";
import { documentTiming, requestEvent } from "./timing";

export const watchDocument = () => {
  const view = documentView;
  const send = () => {
    const entry = documentTiming();
    if (entry?.responseEnd) report(view, requestEvent("document", entry));
  };
  if (document.readyState === "loading") document.addEventListener("readystatechange", send, { once: true });
  else send();
};
