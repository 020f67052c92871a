// Writes regions' English names by their ISO 3166-2 codes, from Unicode's CLDR, with its licence.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";

const SOURCE = "node_modules/cldr-subdivisions-full";

export default function buildRegions(out) {
  const { subdivisions } = JSON.parse(readFileSync(`${SOURCE}/subdivisions/en/en.json`, "utf8"));
  // CLDR marks names that it holds twice with a raised digit.
  const names = Object.entries(subdivisions.localeDisplayNames.subdivisions).map(([code, name]) => [
    code,
    name.replace(/[¹²³]$/, ""),
  ]);
  writeFileSync(`${out}/data/regions.json`, JSON.stringify(Object.fromEntries(names)));
  copyFileSync(`${SOURCE}/LICENSE`, `${out}/data/regions.LICENSE`);
}
