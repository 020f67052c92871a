// Writes the vendors' names by host, from third-party-web, with the licence that must go along with them.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";

const SOURCE = "node_modules/third-party-web";

export default function buildVendors(out) {
  const entities = JSON.parse(readFileSync(`${SOURCE}/dist/entities-nostats.json`, "utf8"));
  const names = entities.flatMap(({ name, domains }) => domains.map((domain) => [domain.toLowerCase(), name]));
  writeFileSync(`${out}/data/vendors.json`, JSON.stringify(Object.fromEntries(names)));
  copyFileSync(`${SOURCE}/LICENSE`, `${out}/data/vendors.LICENSE`);
}
