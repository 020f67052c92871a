import pytest


def test_an_uncaught_error_has_its_stack_without_queries(visit, site):
    site.add("/app.js", "function pay() {\n  throw new RangeError('No /orders?card=4242 here, or is there?');\n}")
    visit.open("<script src='/app.js?session=secret'></script><img src=/missing.png>").run("void setTimeout(pay)")
    [error] = visit.collect("error")

    assert (error["kind"], error["name"], error["count"]) == ("error", "RangeError", 1)
    assert error["message"] == "No /orders here, or is there?"
    assert error["stack"].splitlines()[1] == f"    at pay ({site.url('/app.js')}:2:9)"


def test_a_syntax_error_gets_its_place(visit, site):
    site.add("/bad.js", "\nlet = = 1")
    visit.open().run("void document.head.append(Object.assign(document.createElement('script'), {src: '/bad.js?v=1'}))")
    [error] = visit.collect("error")

    assert error["name"] == "SyntaxError"
    assert error["stack"].strip().startswith(f"at {site.url('/bad.js')}:2:")


def test_whatever_is_thrown_has_a_message_and_gives_nothing_else_away(visit, collector):
    reasons = "['text', 42, undefined, '', {card: 4242}, {message: 'Declined', card: 4242}, new Response(), Object.create(null), new Error()]"
    visit.open(f'<body onload="{reasons}.forEach(reason => Promise.reject(reason))">')
    messages = [error["message"] for error in visit.collect("error", 8, kind="rejection")]

    assert messages == [
        "text",
        "42",
        "undefined",
        "(empty)",
        "[object Object]",
        "Declined",
        "[object Response]",
        "Error",
    ]
    assert "card" not in str(collector.bodies)


def test_texts_lose_their_queries_and_nothing_else(visit):
    texts = {
        "GET https://api.test/a?key=1&b=2 failed": "GET https://api.test/a failed",
        "fn@https://example.com/app?id=7#tab:10:20": "fn@https://example.com/app:10:20",
        "at https://example.com/#access_token=abc:1:2": "at https://example.com/:1:2",
        'Cannot load "search?q=secret"': 'Cannot load "search"',
        "undefined is not an object (evaluating 'a?.b')": "undefined is not an object (evaluating 'a?.b')",
        "Minified React error #418; at #private": "Minified React error #418; at #private",
    }
    visit.open().run("texts => texts.forEach(text => raah.error(text))", list(texts))

    assert [error["message"] for error in visit.collect("error", len(texts))] == list(texts.values())


def test_one_error_ten_thousand_times_is_counted_exactly_in_few_requests(visit, collector):
    visit.open().run("""async () => {
        const error = new Error("Again");
        for (let n = 0; n < 10_000; n++) {
            raah.error(error);
            if (n % 1000 === 0) await new Promise(done => setTimeout(done));
        }
        history.pushState(0, "", "/next");
    }""")
    visit.flush()

    assert sum(error["count"] for error in collector.events("error")) == 10_000
    assert len(collector.bodies) < 12
    assert collector.pages() == ["/", "/next"]


def test_a_storm_of_different_errors_is_capped_and_counted(visit, collector):
    visit.open().run("for (let n = 0; n < 1000; n++) raah.error(new Error(`Order ${n} missing`))")
    visit.flush()
    sent = len(collector.events("error"))

    assert sent == pytest.approx(30, abs=3)
    assert sent + sum(body.get("capped", {}).get("error", 0) for body in collector.bodies) == 1000
