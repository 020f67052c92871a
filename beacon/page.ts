// The ways in which the beacon touches the page. None lets a fault of the beacon's reach it.

export const now = () => performance.now();

export const warn = (problem: unknown) => console.warn("Raah:", problem);

export const attempt = <Result>(work: () => Result): Result | undefined => {
  try {
    return work();
  } catch (error) {
    warn(error);
  }
};

export const later = (work: () => void, ms?: number) => setTimeout(() => attempt(work), ms);

export const listen = <Type extends Event>(type: string, handle: (event: Type) => void, target: EventTarget = window) =>
  target.addEventListener(type, (event) => attempt(() => handle(event as Type)), { capture: true, passive: true });

/** Absent in older browsers, where the name may be an element's id instead. */
export const navigationApi = window.navigation?.currentEntry && window.navigation;

export const isHidden = () => document.visibilityState === "hidden";

/** The last moment that a page can count on. Browsers differ in which of the two events comes first. */
export const onHide = (handle: () => void) => {
  listen("visibilitychange", () => isHidden() && handle());
  listen("pagehide", handle);
};

/** Hands over past and future entries. The function returned hands over at once those that are still waiting. */
export const observe = <Entry extends PerformanceEntry>(type: string, handle: (entry: Entry) => void, options = {}) => {
  const take = (entries: PerformanceEntry[]) => {
    for (const entry of entries) attempt(() => handle(entry as Entry));
  };
  const observer = new PerformanceObserver((list) => take(list.getEntries()));
  if (PerformanceObserver.supportedEntryTypes.includes(type)) observer.observe({ type, buffered: true, ...options });
  return () => take(observer.takeRecords());
};

// biome-ignore lint/suspicious/noExplicitAny: the only type that every method extends
type Method = (...args: any[]) => unknown;

/** Puts `around` in the place of a method. A proxy keeps the method's name, length and properties. */
export const wrap = <Name extends string, Owner extends Record<Name, Method>>(
  owner: Owner,
  name: Name,
  around: (call: () => ReturnType<Owner[Name]>, args: Parameters<Owner[Name]>, self: Owner) => unknown,
) => {
  owner[name] = new Proxy(owner[name], {
    apply: (method, self, args) => around(() => Reflect.apply(method, self, args) as never, args as never, self),
  });
};
