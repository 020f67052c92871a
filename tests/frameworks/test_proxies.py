"""Raah trusts no address here, so visitors can only be told apart through the secret."""

import json
import re

import httpx
import pytest

from dashboards.recipes import RECIPES
from tests.frameworks.conftest import run, serving, write_recipe
from tests.support.browser import Reply
from tests.support.server import CHROME, Installation, eventually, free_port

SECRET = "0123456789abcdef" * 4
TEMPORARY = " ".join(f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])


@pytest.fixture(scope="module")
def raah(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raah")
    with Installation(folder, RAAH_PROXY_SECRET=SECRET, RAAH_TRUSTED_PROXIES="none") as running:
        yield running


@pytest.fixture
def project(raah):
    return raah.project()


def page_view(project):
    return json.dumps({"pid": project.id, "url": "https://example.com/", "events": [{"type": "pageview"}]})


def nginx(folder, port):
    recipe = (folder / "raah.conf").read_text().replace("YOUR_PROXY_SECRET", SECRET)
    server = f"server {{ listen 127.0.0.1:{port}; root {folder}; {recipe} }}"
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {TEMPORARY} {server} }}")
    return serving("nginx", "-p", folder, "-e", "stderr", "-c", "nginx.conf", port=port, folder=folder)


def caddy(folder, port):
    block = f"http://:{port} {{\nbind 127.0.0.1\nimport Caddyfile\nfile_server\n}}"
    (folder / "main").write_text(f"{{\nadmin off\n}}\n{block}\n")
    environment = {"RAAH_PROXY_SECRET": SECRET, "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    command = ["caddy", "run", "--adapter", "caddyfile", "--config", "main"]
    return serving(*command, port=port, folder=folder, **environment)


@pytest.fixture(params=[nginx, caddy])
def proxy_to(request, tmp_path, cleanup):
    def start(upstream):
        port = free_port()
        write_recipe(request.param.__name__, tmp_path, upstream)
        cleanup.enter_context(request.param(tmp_path, port))
        return port

    return start


def test_a_browser_is_counted_through_the_proxy(proxy_to, raah, project, page, tmp_path):
    policy = """<meta http-equiv="Content-Security-Policy" content="default-src 'self'">"""
    tag = f'<script defer src="/r/script.js" data-pid="{project.id}" data-domain="example.com"></script>'
    (tmp_path / "index.html").write_text(policy + tag)
    page.goto(f"http://example.com:{proxy_to(raah.url)}/")

    eventually(lambda: project.rows("pageviews", "browser") == [{"browser": "Chrome", "pageviews": 1}])


def test_visitors_keep_their_addresses_and_cannot_choose_them(proxy_to, raah, project):
    url = f"http://127.0.0.1:{proxy_to(raah.url)}/r/api/v1/ingest"
    for number, address in enumerate(["127.0.0.2", "127.0.0.3", "127.0.0.3"]):
        claims = dict.fromkeys(["X-Forwarded-For", "X-Raah-Client-IP"], f"203.0.113.{number}")
        with httpx.Client(transport=httpx.HTTPTransport(local_address=address)) as visitor:
            visitor.post(url, content=page_view(project), headers={"User-Agent": CHROME} | claims).raise_for_status()

    assert project.total("pageviews visitors") == (3, 2)


def test_only_two_paths_pass_and_without_the_sites_credentials(proxy_to, site):
    site.add("*", lambda request: Reply())
    port = proxy_to(site.url("", "127.0.0.1"))
    for path in ["script.js", "api/v1/query", "accounts/login/", "", "api/v1/ingest"]:
        httpx.get(f"http://127.0.0.1:{port}/r/{path}", headers={"Cookie": "a=b", "Authorization": "c"}, trust_env=False)

    assert [request.path for request in site.requests] == ["/script.js", "/api/v1/ingest"]
    assert not {"Cookie", "Authorization"} & {name for request in site.requests for name in request.headers}


def node(code, folder):
    return run("node", "--input-type=module", "--eval", code, folder=folder, RAAH_PROXY_SECRET=SECRET)


def test_the_cloudflare_worker(raah, project, tmp_path):
    write_recipe("cloudflare", tmp_path, raah.url)
    statuses = node(
        f"""import worker from "./worker.mjs";
        const ask = (path, init) => worker.fetch(new Request("https://example.com/r/" + path, init), process.env);
        const from = address => ask("api/v1/ingest", {{
            method: "POST", body: {page_view(project)!r}, headers: {{"User-Agent": {CHROME!r}, "CF-Connecting-IP": address}},
        }});
        const answers = [ask("script.js"), ask("api/v1/query"), from("203.0.113.1"), from("2001:db8::1")];
        console.log((await Promise.all(answers)).map(answer => answer.status).join());""",
        tmp_path,
    )

    assert statuses.strip() == "200,404,202,202"
    assert project.total("visitors") == (2,)


def test_the_headers_of_vercels_route(raah, project):
    [route] = json.loads(RECIPES["vercel"].files(raah.url)["vercel.json"].replace("$RAAH_PROXY_SECRET", SECRET))[
        "routes"
    ]
    url = route["dest"].replace("$1", re.match(route["src"], "/r/api/v1/ingest")[1])
    headers = {step["target"]["key"]: step["args"] for step in route["transforms"] if step["op"] == "set"}
    for address in ["203.0.113.1", "203.0.113.2"]:
        platform = {"User-Agent": CHROME, "x-vercel-forwarded-for": address}
        raah.http.post(url, content=page_view(project), headers=platform | headers)

    assert project.total("visitors") == (2,)


def test_an_event_from_a_server_joins_its_visit(raah, project, tmp_path):
    visitor = {"User-Agent": CHROME, "X-Raah-Client-IP": "203.0.113.7", "X-Raah-Proxy-Secret": SECRET}
    raah.http.post("/api/v1/ingest", content=page_view(project), headers=visitor)
    write_recipe("server", tmp_path, raah.url, project.id)
    node(
        f"""import {{ track }} from "./track.mjs";
        await track({{address: "203.0.113.7", userAgent: {CHROME!r}}}, "https://example.com/pay", "Paid", {{plan: "pro"}});""",
        tmp_path,
    )

    assert project.total("visits pageviews events") == (1, 1, 1)
