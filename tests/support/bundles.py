"""A small shop's script, minified by esbuild, with a bug in it."""

import subprocess

from tests.support.server import ROOT

CART = """\
export interface Item {
  price?: { amount: number };
}

// Ünïcödé and 😀 come before the bug.
export function totalOf(items: Item[]): number {
  let total = 0;
  for (const item of items) {
    total += item.price!.amount;
  }
  return total;
}
"""
MAIN = """\
import { totalOf } from "./cart";

function showTotal() {
  console.log("😀 total", totalOf([{ price: { amount: 3 } }, {}]));
}
Object.assign(globalThis, { showTotal });
"""
BUG_AT = "src/cart.ts:9:26"
BUG_LINE = "total += item.price!.amount;"


def build(folder):
    """Returns the script, which is dist/assets/app-HASH.js and has its map beside it."""
    (folder / "src").mkdir(parents=True)
    (folder / "src/cart.ts").write_text(CART, encoding="utf-8")
    (folder / "src/app.ts").write_text(MAIN, encoding="utf-8")
    options = "src/app.ts --bundle --minify --sourcemap --charset=utf8 --outdir=dist/assets --entry-names=[name]-[hash]"
    subprocess.run([ROOT / "node_modules/.bin/esbuild", *options.split()], cwd=folder, check=True, capture_output=True)
    return next((folder / "dist/assets").glob("*.js"))


def stack_of(script, url):
    """The bug's stack, as V8 gives it for the script at this URL."""
    run = "vm.runInThisContext(fs.readFileSync(process.argv[1], 'utf8'), process.argv[2]);"
    run += "Error.stackTraceLimit = 2; try { showTotal() } catch (error) { console.log(error.stack) }"
    return subprocess.run(["node", "-e", run, script, url], check=True, capture_output=True, text=True).stdout
