"""Each app has a home page, posts under /blog/, and a page that crashes as it renders."""

from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from dashboards.recipes import FRAMEWORKS
from tests.frameworks.conftest import built, serving, write_recipe
from tests.support.server import free_port

pytestmark = pytest.mark.timeout(900)


@dataclass
class App:
    post_route: str
    server: str = ""  # what Node runs, if the app is more than files
    files: str = "dist"
    prefetch: str = ""  # part of an address that the framework is known to fetch by itself


APPS = {
    "next": App("/blog/[slug]", "node_modules/next/dist/bin/next start --hostname 127.0.0.1", prefetch="_rsc"),
    "react": App("/blog/:slug"),
    "astro": App("/blog/[slug]"),
    "vue": App("/blog/:slug"),
    # Its package.json holds unstorage back: this Nuxt cannot prerender with 1.17.6.
    "nuxt": App("/blog/:slug", files=".output/public", prefetch="_payload.json"),
    "sveltekit": App("/blog/[slug]", "build", prefetch="__data.json"),
}
PLAIN_PAGES = {
    "/": "<h1>Home</h1><a href=/blog/one>One</a> <a href=/crash>Crash</a>",
    "/blog/one": "<h1>Post one</h1><a href=/blog/blog>Next</a>",
    "/blog/blog": "<h1>Post blog</h1>",
    "/crash": "<script type=module>throw new Error('The page crashed')</script>",
}


def serve(name, folder, site, cleanup):
    """Returns the site's address."""
    if name == "html":
        for path, body in PLAIN_PAGES.items():
            site.add(path, (folder / "index.html").read_text().replace("<body>", f"<body>{body}"))
        return site.url("")
    cleanup.enter_context(built(name, folder))
    app = APPS[name]
    if app.server:
        port = free_port()
        address = {"HOST": "127.0.0.1", "PORT": str(port)}
        cleanup.enter_context(serving("node", *app.server.split(), port=port, folder=folder, **address))
        return f"http://example.com:{port}"
    site.add_folder(folder / app.files)
    site.add("*", lambda request: site.routes.get(f"{request.path}/", site.routes["/"])(request))
    return site.url("")


@pytest.mark.parametrize("name", [recipe.name for recipe in FRAMEWORKS])
def test_recipe(name, tmp_path, cleanup, site, collector, page):
    write_recipe(name, tmp_path, collector.url("", "raah.test"))
    origin = serve(name, tmp_path, site, cleanup)
    app = APPS.get(name)
    home, post = ("/", app.post_route) if app else (None, None)
    complaints, fetched, documents, expected = [], [], [], []
    page.on("console", lambda line: "favicon" in line.location["url"] or complaints.append(line.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: (documents if request.is_navigation_request() else fetched).append(request.url))

    def arrive(path, route, heading=None):
        if heading:
            expect(page.get_by_role("heading")).to_have_text(heading)
        expected.append((path, route))
        collector.wait("pageview", len(expected))

    def click(text):
        page.get_by_role("link", name=text).click()

    page.goto(f"{origin}/?utm_source=news", wait_until="networkidle")
    arrive("/", home, "Home")
    click("One")
    arrive("/blog/one", post, "Post one")
    click("Next")
    arrive("/blog/blog", post, "Post blog")
    page.go_back()
    arrive("/blog/one", post, "Post one")
    page.go_back()
    arrive("/", home, "Home")
    page.go_forward()
    arrive("/blog/one", post, "Post one")
    assert len(documents) == (1 if app else 6), "the framework's router made the navigations"
    page.reload(wait_until="networkidle")
    arrive("/blog/one", post, "Post one")
    page.goto(origin, wait_until="networkidle")
    arrive("/", home, "Home")
    assert complaints == []

    click("Crash")
    arrive("/crash", app and "/crash")
    collector.wait("error")
    # Once a request of the site's own is in, so is whatever came before it.
    page.evaluate("fetch('/own').then(response => response.text())")
    collector.wait("request", url=f"{origin}/own")

    views = [event["body"] for event in collector.events("pageview")]
    assert [(urlsplit(view["url"]).path, view.get("route")) for view in views] == expected
    assert views[0]["url"] == f"{origin}/?utm_source=news"
    errors = collector.events("error")
    assert {(error["message"], error["body"]["view"]) for error in errors} == {("The page crashed", views[-1]["view"])}
    # Nuxt renders the page twice, and it throws each time.
    assert sum(error["count"] for error in errors) == (2 if name == "nuxt" else 1)
    assert origin in errors[0]["stack"]
    listed = [urlsplit(event["url"]).path for event in collector.events("request", kind="api")]
    opened = ["/blog/one", "/blog/blog", "/blog/one", "/", "/blog/one", "/crash"] if name == "astro" else []
    assert sorted(listed) == sorted([*opened, "/own"])
    assert not app or any(app.prefetch in url for url in fetched)

    if name == "next":
        page.goto(f"{origin}/docs/caf%C3%A9/docs")
        assert collector.wait("pageview", len(expected) + 1)[-1]["body"]["route"] == "/docs/[...path]"
