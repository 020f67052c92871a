// Builds the script that sites load, and refuses one that has outgrown its budget.
import { copyFileSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const MAX_GZIPPED_BYTES = 8700;

export default async (out) => {
  const outfile = `${out}/root/script.js`;
  await build({ entryPoints: ["beacon/index.ts"], outfile, bundle: true, minify: true, target: "es2022" });
  copyFileSync("beacon/raah.d.ts", `${out}/root/raah.d.ts`);

  const size = gzipSync(readFileSync(outfile), { level: 9 }).length;
  if (size > MAX_GZIPPED_BYTES) {
    throw new Error(`script.js is ${size} bytes gzipped, and may be at most ${MAX_GZIPPED_BYTES}.`);
  }
};
