// Builds the script that sites load, and refuses one that has outgrown its budget.
import { copyFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { minify } from "terser";

const MAX_GZIPPED_BYTES = 8700;

// Properties that never leave the bundle, and so may be renamed. None may be a field that is sent, or the browser's.
const INTERNAL = [
  ...["due", "end", "entry", "event", "heldUntil", "key", "note", "outcome", "page", "rank", "sending", "softId"],
  ...["start", "time", "vitals"],
  // Those of web-vitals:
  ...["delta", "firstHiddenTime", "navigationInteractionId", "navigationStartTime", "navigationType", "navigationURL"],
  ...["onHidden", "rating", "reportAllChanges", "reportSoftNavs", "_\\w+"],
];

export default async (out) => {
  const bundle = await build({
    entryPoints: ["beacon/index.ts"],
    // The published bundle has renamed its own properties already, to names that could clash with these.
    alias: { "web-vitals": "./node_modules/web-vitals/dist/modules/index.js" },
    mangleProps: new RegExp(`^(${INTERNAL.join("|")})$`),
    bundle: true,
    minify: true,
    target: "es2022",
    write: false,
  });
  // A second pass, through terser, saves 4 %.
  const { code } = await minify(bundle.outputFiles[0].text, {
    ecma: 2022,
    compress: { passes: 3, pure_getters: true, unsafe_arrows: true },
    format: { wrap_func_args: false },
  });

  const size = gzipSync(code, { level: 9 }).length;
  if (size > MAX_GZIPPED_BYTES) {
    throw new Error(`script.js is ${size} bytes gzipped, and may be at most ${MAX_GZIPPED_BYTES}.`);
  }
  writeFileSync(`${out}/root/script.js`, code);
  copyFileSync("beacon/raah.d.ts", `${out}/root/raah.d.ts`);
};
