"use client";
import { useParams, usePathname } from "next/navigation";
import { useEffect } from "react";

export const raah = (...call) => (window.raah ??= { q: [] }).q.push(call);

// Next.js does not expose the pattern, so each parameter's value is swapped for its name.
export function RaahRoute() {
  const path = usePathname();
  const params = useParams();
  useEffect(() => {
    let route = `${path}/`;
    for (const [name, value] of Object.entries(params ?? {}).reverse()) {
      const text = `/${[value].flat().join("/")}/`;
      const at = route.lastIndexOf(text);
      const pattern = Array.isArray(value) ? `/[...${name}]/` : `/[${name}]/`;
      if (at >= 0) route = route.slice(0, at) + pattern + route.slice(at + text.length);
    }
    raah("route", route.slice(0, -1));
  }, [path, params]);
  return null;
}
