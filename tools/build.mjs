// Builds everything that is served as a file into raah/built/.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

const OUT = "raah/built";

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${entry.parentPath ?? entry.path}/${entry.name}`)
    .sort();

rmSync(OUT, { recursive: true, force: true });
for (const folder of ["root", "static", "data"]) mkdirSync(`${OUT}/${folder}`, { recursive: true });

// Each file at the top of an app's assets/ is a bundle; its folders hold the parts.
for (const app of ["dashboards", "alerts"].filter((name) => existsSync(`${name}/assets`))) {
  await build({
    entryPoints: readdirSync(`${app}/assets`)
      .filter((name) => /(?<!\.d)\.(ts|css|svg)$/.test(name))
      .map((name) => `${app}/assets/${name}`),
    outdir: `${OUT}/static/${app}`,
    loader: { ".svg": "copy", ".woff2": "file" },
    bundle: true,
    minify: true,
    target: "es2022",
    logOverride: { "direct-eval": "silent" },
  });
}

// Each step builds one thing that is not a bundle.
for (const step of existsSync("tools/steps") ? readdirSync("tools/steps") : []) {
  await (await import(`./steps/${step}`)).default(OUT);
}

// The version is part of every static address, which lets browsers keep the files for good.
const version = createHash("sha256");
for (const file of [...filesUnder(`${OUT}/root`), ...filesUnder(`${OUT}/static`)]) {
  const content = readFileSync(file);
  version.update(content);
  writeFileSync(`${file}.gz`, gzipSync(content, { level: 9 }));
  writeFileSync(`${file}.br`, brotliCompressSync(content));
}
writeFileSync(`${OUT}/version`, version.digest("hex").slice(0, 12));
