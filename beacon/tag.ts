// The settings that the script tag carries.

const script = (document.currentScript ?? document.querySelector("script[data-pid]")) as HTMLScriptElement;

export const settings = script.dataset;

export const scriptUrl = script.src;

/** A switch is on when its attribute is there, unless it says "false". */
export const isOn = (name: string) => (settings[name] ?? "false") !== "false";

export const ingestUrl = (settings.api ? new URL(settings.api, location.href) : new URL("api/v1/ingest", scriptUrl))
  .href;

// The URL parser lowers the case and turns international names into the form that `location` has.
const domains = (settings.domain?.match(/[^\s,]+/g) ?? [location.hostname]).map((domain) => {
  const link = document.createElement("a");
  link.href = domain.includes("//") ? domain : `http://${domain}`;
  return link.hostname.replace(/^www\./, "");
});

export const isOwnHost = (host: string) => domains.some((domain) => `.${host}`.endsWith(`.${domain}`));
