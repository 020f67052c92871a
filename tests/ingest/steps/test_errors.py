import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.intake import event_of, read


def error(message, stack=None, name="TypeError"):
    return {"type": "error", "name": name, "message": message, "stack": stack}


def chromium(message, function="loadOrder", file="app.3f9a1c.js", name="TypeError"):
    place = f"https://example.com/assets/{file}:1:4410"
    frame = f"{function} ({place})" if function else place
    return error(
        message, f"{name}: {message}\n    at Array.map (<anonymous>)\n    at {frame}\n    at run ({place})", name
    )


def other(message, function="loadOrder", file="app.b72e04.js", name="TypeError"):
    return error(message, f"map@[native code]\n{function}@https://cdn.example.com/v2/{file}:7:90\n", name)


def groups(*errors):
    return {event_of(one).group for one in errors}


FAULTS = [
    (
        "Cannot read properties of undefined (reading 'total')",
        'can\'t access property "total", t.cart is undefined',
        "undefined is not an object (evaluating 'n.cart.total')",
    ),
    (
        "Cannot set properties of null (setting 'value')",
        'can\'t access property "value", document.querySelector(...) is null',
        "null is not an object (evaluating 'document.querySelector(\"#a\").value = e')",
    ),
    (
        "e.save is not a function",
        "t.save is not a function",
        "n.save is not a function. (In 'n.save()', 'n.save' is 1)",
    ),
    ("e is not a function", "t is not a function", "n is not a function. (In 'n(1)', 'n' is undefined)"),
    ("gtag is not defined", "gtag is not defined", "Can't find variable: gtag"),
    (
        "Cannot access 'e' before initialization",
        "can't access lexical declaration 't' before initialization",
        "Cannot access uninitialized variable.",
    ),
    (
        "Unexpected token '<', \"<!DOCTYPE \"... is not valid JSON",
        "JSON.parse: unexpected character at line 1 column 1 of the JSON data",
        "JSON Parse error: Unrecognized token '<'",
    ),
    ("Failed to fetch", "NetworkError when attempting to fetch resource.", "Load failed"),
    ("Maximum call stack size exceeded", "too much recursion", "Maximum call stack size exceeded."),
    ("Order 17 missing", "Order 42 missing", "Order 3f2b8c1e-9d4a-4e6f-8a7b-0c1d2e3f4a5b missing"),
]


@pytest.mark.parametrize("wordings", FAULTS, ids=lambda wordings: wordings[0])
@pytest.mark.parametrize(
    "functions",
    [
        ("Cart.loadOrder", "init/Cart.prototype.loadOrder", "loadOrder"),
        ("Object.Xe", "tn", "a"),
        ("", "initCart/<", ""),
    ],
    ids=["named", "minified", "anonymous"],
)
def test_one_bug_is_one_group_in_every_engine(wordings, functions):
    reports = [form(*pair) for form, *pair in zip((chromium, other, other), wordings, functions, strict=True)]
    assert len(groups(*reports)) == 1


def test_an_older_firefox_joins_the_group_of_a_named_function():
    assert len(groups(chromium(FAULTS[0][0]), other("t.cart is undefined"))) == 1


def test_a_failed_fetch_needs_no_stack():
    assert len(groups(chromium("Failed to fetch"), error("Load failed"))) == 1


def test_different_bugs_are_different_groups():
    assert len(groups(*(chromium(wordings[0], "e") for wordings in FAULTS))) == len(FAULTS)
    different = [
        chromium("boom"),
        chromium("bang"),
        chromium("boom", name="RangeError"),
        chromium("boom", function="renderCart"),
        chromium("boom", file="checkout.3f9a1c.js"),
        chromium("Minified React error #418; visit https://react.dev/errors/418"),
        chromium("Minified React error #423; visit https://react.dev/errors/423"),
        chromium("cart is undefined", name="CartError"),
        chromium("user is undefined", name="CartError"),
    ]
    assert len(groups(*different)) == len(different)


builds = st.from_regex(r"app(\.[0-9a-f]{6,32}(\.chunk)?|-[A-Za-z0-9_-]{8})\.js(\?v=[0-9]{1,4})?", fullmatch=True)


@given(builds, builds, st.integers(0), st.integers(0))
def test_builds_and_numbers_split_no_group(first, second, one, another):
    assert (
        len(groups(chromium(f"Order {one} missing", file=first), other(f"Order {another} missing", file=second))) == 1
    )


def test_a_script_in_a_page_has_one_group_on_every_page():
    assert len(groups(chromium("boom", file="socks"), chromium("boom", file="shoes.html"))) == 1


def test_a_name_inside_the_message_is_read():
    stored = event_of(error("Uncaught TypeError: boom", name=None))
    assert (stored.name, stored.message, {stored.group}) == ("TypeError", "boom", groups(error("boom")))


def test_a_group_keeps_its_id_within_a_version():
    stored = event_of(chromium("Order 17 missing"))
    assert (stored.grouping_version, stored.group) == (1, "84076ed7b35f038e")


@pytest.mark.parametrize(
    "noise",
    [
        error("Script error."),
        error("Script error", "@https://example.com/:0:0", name=None),
        error("ResizeObserver loop completed with undelivered notifications."),
        error("Uncaught ResizeObserver loop limit exceeded", name=None),
        error("x is null", "TypeError: x is null\n    at run (chrome-extension://abcdefghijklmnop/content.js:3:9)"),
        error("x is null", "run@moz-extension://3f2b8c1e/content.js:3:9\n@https://example.com/app.js:1:1"),
        error("x is null", "run@webkit-masked-url://hidden/:3:9"),
    ],
)
def test_noise_is_set_aside(noise):
    assert read("/", noise) == (None, {"noise": 1})


def test_the_sites_own_error_is_no_noise_when_an_extension_called_it():
    assert event_of(error("boom", "f@https://example.com/app.js:1:1\nrun@moz-extension://3f2b/c.js:3:9")).count == 1


def test_a_long_stack_is_cut_between_frames():
    frame = "\n    at loadOrder (https://example.com/app.js:1:4410)"
    stack = event_of(error("boom", "TypeError: " + "boom " * 5000 + frame * 500)).stack
    assert 7900 < len(stack) <= 8000
    assert stack.endswith(frame)
