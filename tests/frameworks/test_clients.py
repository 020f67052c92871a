"""The recipes for other people's packages."""

import json
from urllib.parse import unquote

import pytest

from dashboards.recipes import RECIPES
from tests.frameworks.conftest import built, run, write_recipe
from tests.support.browser import Reply
from tests.support.server import ROOT


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    write_recipe("graphql", folder)
    with built("clients", folder):
        yield folder


@pytest.fixture
def open_with(clients, site, page):
    def open_page(head, body=""):
        site.add_folder(clients / "dist")
        site.add("/", f"{head}<script src=/clients.js></script>{body}")
        page.goto(site.url())

    return open_page


def test_vercels_track_reaches_raah_before_and_after_the_script_loads(open_with, page, collector):
    [head] = RECIPES["vercel-analytics"].files(collector.url("", "raah.test")).values()
    open_with(head, "<script>track('Early')</script>")
    page.evaluate("track('Signup', {plan: 'pro', seats: 3})")

    sent = [(event["name"], event["props"]) for event in collector.wait("custom", 2)]
    assert sent == [("Early", {}), ("Signup", {"plan": "pro", "seats": 3})]
    assert collector.pages() == ["/"]


def test_graphql_operations_are_named_and_failures_marked(open_with, page, site, collector):
    def answer(request):
        failing = "Bad" in unquote(request.query) + request.body.decode()
        result = {"errors": [{"message": "No"}]} if failing else {"data": {"a": 1}}
        return Reply(json.dumps(result), headers={"Content-Type": "application/json"})

    site.add("/graphql", answer)
    open_with(collector.tag())
    names = [f"{outcome}{client}" for client in range(3) for outcome in ["Good", "Bad"]]
    answers = page.evaluate("""() => Promise.all(Object.values(clients).map(async (ask, n) => {
        await ask(`query Bad${n} { b }`).catch(() => {});
        const result = await ask(`query Good${n} { a }`);
        return (result.data ?? result).a;
    }))""")

    assert answers == [1, 1, 1]
    events = collector.wait("request", 6, url=site.url("/graphql"))
    assert {event["operation"]: event["failed"] for event in events} == {name: "Bad" in name for name in names}


def test_vercel_accepts_the_route(clients):
    write_recipe("vercel", clients)
    check = """
        import { readFileSync } from "node:fs";
        import { routesSchema } from "@vercel/routing-utils";
        import Ajv from "ajv";
        const validate = new Ajv().compile(routesSchema);
        validate(JSON.parse(readFileSync("vercel.json")).routes);
        console.log(JSON.stringify(validate.errors));
    """

    assert json.loads(run("node", "--input-type=module", "--eval", check, folder=clients)) is None


def test_the_types_accept_right_calls_and_refuse_wrong_ones(tmp_path):
    (tmp_path / "site.ts").write_text("""
        window.raah?.track?.("Paid", { seats: 3 }, { revenue: { amount: 9, currency: "EUR" } });
        (window.raah ??= { q: [] }).q.push(["route", "/blog/[slug]"]);
        window.raah.q.push(["beforeSend", (event, page) => event.type !== "request" || event.url !== page.url]);
        fetch("/graphql", { raah: { operation: "Cart" } });
        // @ts-expect-error
        window.raah.q.push(["track", { name: "Paid" }]);
        // @ts-expect-error
        window.raah.track?.("Paid", { nested: { a: 1 } });
    """)

    run(
        ROOT / "node_modules/.bin/tsc",
        "--strict",
        "--noEmit",
        "site.ts",
        ROOT / "raah/built/root/raah.d.ts",
        folder=tmp_path,
    )
