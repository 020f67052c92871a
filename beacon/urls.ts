// What may leave the page of an address.
import { isOn } from "./tag";

const CAMPAIGN = /^(utm_\w+|ref)$/i;
const AD_CLICK = /^(gclid|gbraid|wbraid|dclid|msclkid|ttclid|twclid|li_fat_id|yclid|rdt_cid)$/i;

const hashRouting = isOn("hash");

/** Without credentials, query and fragment. */
export const bare = (url: string) => url.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");

/** A fragment can carry a query of its own, or a sign-in's tokens. */
const fragment = (url: URL | Location) => (hashRouting ? url.hash.replace(/[?&=].*/, "") : "");

/** Equal for two addresses of one page. */
export const pageKey = (url: URL | Location) => url.pathname.replace(/\/$/, "") + fragment(url).replace(/#?\/?$/, "");

export const pageUrl = () => {
  const kept = new URLSearchParams();
  new URLSearchParams(location.search).forEach((value, name) => {
    if (CAMPAIGN.test(name)) kept.append(name, value);
    if (AD_CLICK.test(name)) kept.set(name, "1");
  });
  return bare(location.href) + `?${kept}`.replace(/\?$/, "") + fragment(location);
};

/** Takes the queries out of the addresses in a message or stack, and keeps each frame's line and column. */
export const withoutQueries = (text: string) =>
  text.replace(/(\/[^\s"/?#]*(?=[?#])|(?=\?[\w%.[\]-]+=))[^\s"]*?((:\d+){0,2}[)',]*)(?=[\s"]|$)/g, "$1$2");
