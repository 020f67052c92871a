// Projects Natural Earth's countries (public domain) into an SVG file, in which a page finds each by its ISO code.
import { readFileSync, writeFileSync } from "node:fs";
import { geoNaturalEarth1, geoPath } from "d3-geo";
import { feature } from "topojson-client";

const SIZE = [960, 430];
// Natural Earth gives these no number. Each takes the code that address databases use there.
const UNNUMBERED = { Kosovo: "XK", "N. Cyprus": "CY", Somaliland: "SO" };

function countries(scale) {
  const atlas = JSON.parse(readFileSync(`node_modules/world-atlas/countries-${scale}.json`, "utf8"));
  return feature(atlas, atlas.objects.countries)
    .features.map((shape) => ({
      ...shape,
      code: shape.id ? new Intl.Locale(`und-${shape.id}`).region : UNNUMBERED[shape.properties.name],
    }))
    .filter(({ code }) => code && code !== "AQ");
}

export default function buildWorld(out) {
  const coarse = countries("110m");
  const projection = geoNaturalEarth1().rotate([-11, 0]).fitSize(SIZE, { type: "FeatureCollection", features: coarse });
  const path = geoPath(projection).digits(1);
  const outlines = {};
  for (const shape of coarse) outlines[shape.code] = (outlines[shape.code] ?? "") + path(shape);
  // A country too small for the coarse map is a dot, shown when it has visitors.
  const dots = {};
  for (const shape of countries("50m").filter(({ code }) => !outlines[code])) {
    dots[shape.code] = path.centroid(shape).map(Math.round);
  }
  const paths = Object.entries(outlines).map(([code, outline]) => `<path id="${code}" d="${outline}"/>`);
  writeFileSync(
    `${out}/static/dashboards/world.svg`,
    `<svg xmlns="http://www.w3.org/2000/svg">${paths.join("")}</svg>`,
  );
  writeFileSync(`${out}/data/world.json`, JSON.stringify({ size: SIZE, outlines: Object.keys(outlines), dots }));
}
