/** What dashboards/parts/charts.py sends. The x axis counts buckets, so that only the server deals in time zones. */
export interface ChartData {
  unit: string;
  ticks: string[];
  titles: string[];
  /** Each bucket's first instant, then the last one's end. */
  bounds: string[];
  /** The bucket that is still filling, if any. */
  unfinished: number | null;
  series: Series[];
  markers: Marker[];
  thresholds: { value: number; label: string; colour: string }[];
  /** Offered for a selected stretch, with `from` and `to` added. */
  actions: { label: string; url: string }[];
}

export interface Series {
  label: string;
  colour: string;
  values: (number | null)[];
  texts: string[];
  /** A comparison has titles of its own, and is drawn faintly. */
  titles?: string[];
}

export interface Marker {
  bucket: number;
  label: string;
  kind: string;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function axisLabel(value: number, unit: string): string {
  const scaled = (by: number, suffix: string) => `${compact.format(value / by)} ${suffix}`;
  if (value === 0) return "0";
  if (unit === "percent") return `${compact.format(value)}%`;
  if (unit === "ms") return value < 1000 ? scaled(1, "ms") : axisLabel(value / 1000, "seconds");
  if (unit === "seconds") return value < 600 ? scaled(1, "s") : value < 7200 ? scaled(60, "min") : scaled(3600, "h");
  if (unit === "bytes") return value < 1e6 ? scaled(1e3, "kB") : value < 1e9 ? scaled(1e6, "MB") : scaled(1e9, "GB");
  return compact.format(value).replace("K", "k");
}
