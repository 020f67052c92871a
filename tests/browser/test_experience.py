"""Four faults are planted on a site. A real browser meets them, and each is then named on its page."""

import re
import struct
import zlib
from random import Random

from playwright.sync_api import expect

from tests.support import bundles
from tests.support.people import PASSWORD
from tests.support.server import Installation, eventually

BLOCKER = "const until = performance.now() + 400; while (performance.now() < until);"


def noisy_png(size=200):
    """A browser takes a plain image for a background, which is never the largest content."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    chance = Random(0)
    pixels = zlib.compress(b"".join(b"\0" + chance.randbytes(size) for _ in range(size)))
    header = struct.pack(">IIBBBBB", size, size, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def plant(site, raah, project, script):
    tag = f'<script defer src="{raah.url}/script.js" data-pid="{project.id}" data-domain="example.com" data-release="1.4.2"></script>'
    site.add("/hero.png", noisy_png(), delay=4.1)
    site.add("/api/orders/17", "{}", delay=1.2)
    site.add("/api/quick", "{}")
    site.add("/widget.js", BLOCKER)
    site.add(f"/assets/{script.name}", script.read_bytes())
    site.add(
        "/shop",
        f"""<!doctype html><meta charset=utf-8><title>Shop</title>{tag}<script src="/assets/{script.name}"></script>
        <h1>Shop</h1><img id=hero src=/hero.png width=500 height=500><button>Total</button><script>
        addEventListener("DOMContentLoaded", () => {{
          window.calls = Promise.all(["/api/quick", "/api/orders/17"].map((url) => fetch(url).then((reply) => reply.text())));
          document.head.append(Object.assign(document.createElement("script"), {{ src: "{site.url("/widget.js", "chat.example.net")}" }}));
          document.querySelector("button").onclick = showTotal;
        }});
        </script>""",
    )


def visit(visitor, site):
    visitor.goto(site.url("/shop"))
    visitor.evaluate("""() => Promise.all([calls, new Promise((painted) => new PerformanceObserver(
        (list) => list.getEntries().some((entry) => entry.id === "hero") && painted()
      ).observe({ type: "largest-contentful-paint", buffered: true }))])""")
    with visitor.expect_event("pageerror"):
        visitor.get_by_role("button").click()
    visitor.goto("about:blank")


def test_each_planted_fault_is_named_on_its_page(tmp_path, new_page, site):
    script = bundles.build(tmp_path / "shop")
    with Installation(tmp_path / "server") as raah:
        raah.run("user", "create", "ada@example.org", "--admin", "--password-stdin", stdin=PASSWORD)
        project = raah.project()
        plant(site, raah, project, script)
        visit(new_page(), site)

        pipeline = Installation(tmp_path / "ci", RAAH_URL=raah.url, RAAH_API_KEY=project.api_key)
        pipeline.run("sourcemaps", "upload", script.parents[1], "--project", project.id, "--release", "1.4.2")
        eventually(lambda: all(project.total("lcp_samples blocking_time errors")))

        owner = new_page()
        owner.goto(f"{raah.url}/p/{project.id}/vitals/")
        owner.get_by_label("E-mail").fill("ada@example.org")
        owner.get_by_label("Password").fill(PASSWORD)
        owner.get_by_label("Password").press("Enter")
        main = owner.get_by_role("main")

        def go_to(label):
            owner.locator("#sidebar").get_by_role("link", name=label).click()
            expect(owner.get_by_role("heading", level=1)).to_have_text(label)

        expect(main.get_by_role("row", name="/shop")).to_contain_text(re.compile(r"\(poor\).*#hero"))
        expect(main).to_contain_text("The largest part is the download of the image")

        go_to("Third parties")
        main.get_by_role("link", name="chat.example.net").click()
        blocked = re.compile(r"chat\.example\.net/widget\.js\s*([4-9]\d\d ms|[\d.]+ s)")
        expect(owner.locator("#script")).to_contain_text(blocked)
        main.get_by_role("link", name="Third parties").click()
        expect(owner.get_by_role("heading", level=1)).to_have_text("Third parties")

        go_to("Errors")
        main.get_by_role("link", name="reading 'amount'").click()
        trace = owner.get_by_role("region", name="Stack trace")
        expect(trace.locator("summary").first).to_have_text(f"totalOf {bundles.BUG_AT}")
        expect(trace.locator("[aria-current]").first).to_contain_text(bundles.BUG_LINE)
        main.get_by_role("button", name="Resolve").click()
        expect(owner.get_by_role("heading", level=1)).to_have_text("TypeError Resolved")

        go_to("Network")
        main.get_by_role("link", name="GET example.com/api/orders/:id").click()
        expect(owner.get_by_role("heading", level=1)).to_have_text("example.com/api/orders/:id")
        expect(owner.locator("#phases")).to_contain_text(re.compile(r"Waiting\s+[\d.]+ s"))

        main.get_by_role("link", name="Slow", exact=True).click()
        main.get_by_role("link", name="/shop").click()
        for named in ("#hero", "example.com/api/orders/:id", "chat.example.net/widget.js", "reading 'amount'"):
            expect(owner.locator(".timeline")).to_contain_text(named)
