// The settings that the script tag carries.

const script = document.currentScript as HTMLScriptElement;

export const settings = script.dataset;

export const scriptUrl = script.src;

/** A switch is on when its attribute is there, unless it says "false". */
export const isOn = (name: string) => (settings[name] ?? "false") !== "false";

export const ingestUrl = new URL(settings.api || "api/v1/ingest", settings.api ? location.href : scriptUrl).href;

/** The URL parser lowers the case, and gives international names the form that `location` has. */
const hostOf = (domain: string) => new URL(`http://${domain.replace(/^(.*\/\/)?(www\.)?/, "")}`).hostname;

export const isOwnHost = (host: string) =>
  (settings.domain || location.hostname).match(/[^\s,]+/g)?.some((domain) => `.${host}`.endsWith(`.${hostOf(domain)}`));
