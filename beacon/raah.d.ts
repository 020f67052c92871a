// Types for Raah's script. Save this file anywhere that your tsconfig.json includes.

declare namespace Raah {
  type Props = Record<string, string | number | boolean | null | undefined>;

  interface Revenue {
    amount: number;
    /** An ISO 4217 code, such as `EUR`. */
    currency: string;
  }

  /** What only the page knows about a request. It may be filled in until the response has been read. */
  interface RequestNote {
    operation?: string;
    failed?: boolean;
  }

  /** Times are in milliseconds. A missing field is unknown. */
  interface RequestEvent extends RequestNote {
    type: "request";
    kind: "document" | "api" | "script";
    url: string;
    duration: number;
    method?: string;
    /** 0 when the network failed or the request timed out. */
    status?: number;
    bytes?: number;
    dns?: number;
    tcp?: number;
    tls?: number;
    ttfb?: number;
    download?: number;
  }

  interface VitalEvent {
    type: "vital";
    name: "LCP" | "INP" | "CLS" | "FCP" | "TTFB";
    value: number;
    target?: string;
    parts?: Record<string, number>;
  }

  interface ErrorEvent {
    type: "error";
    kind: "error" | "rejection";
    message: string;
    name?: string;
    stack?: string;
    count: number;
  }

  type Event =
    | { type: "pageview" }
    | { type: "custom"; name: string; props?: Props; revenue?: Revenue }
    | { type: "engagement"; ms: number; scroll?: number }
    | { type: "blocking"; url: string; ms: number }
    | VitalEvent
    | RequestEvent
    | ErrorEvent;

  interface Page {
    url: string;
    referrer?: string;
    route?: string;
  }

  /** Edit `event` or `page` in place, or return another event. Return `null` or `false` to drop it. */
  type BeforeSend = (event: Event, page: Page) => unknown;

  interface Methods {
    /** Sends a custom event. */
    track(name: string, props?: Props, options?: { revenue?: Revenue }): void;
    /** Reports an error that the page or its framework caught. */
    error(error: unknown): void;
    /** Names the pattern of the current page, such as `/blog/[slug]`. */
    route(pattern: string | null | undefined): void;
    /** Adds a hook that sees each event before it leaves the page. */
    beforeSend(hook: BeforeSend): void;
  }

  type Call = { [Name in keyof Methods]: [Name, ...Parameters<Methods[Name]>] }[keyof Methods];

  /** The methods exist once the script has loaded. `q.push` works both before and after. */
  interface Api extends Partial<Methods> {
    q: Call[];
  }
}

interface Window {
  raah?: Raah.Api;
}

interface RequestInit {
  raah?: Raah.RequestNote;
}

interface XMLHttpRequest {
  raah?: Raah.RequestNote;
}
