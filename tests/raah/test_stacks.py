import pytest
from hypothesis import given
from hypothesis import strategies as st

from raah.stacks import parse_stack

APP = "https://example.com:8443/app.js"


@pytest.mark.parametrize(
    ("text", "frame"),
    [
        (f"    at Cart.total ({APP}:1:44)", ("Cart.total", APP, 1, 44)),
        (f"    at {APP}:1:44", ("", APP, 1, 44)),
        (f"    at async load ({APP}:1:44)", ("load", APP, 1, 44)),
        (f"    at async {APP}:1:44", ("", APP, 1, 44)),
        (f"    at new Cart ({APP}:1:44)", ("Cart", APP, 1, 44)),
        ("    at Page (https://example.com/(shop)/page.js:2:3)", ("Page", "https://example.com/(shop)/page.js", 2, 3)),
        ("    at Array.map (<anonymous>)", ("Array.map", "", None, None)),
        ("    at async Promise.all (index 0)", ("Promise.all", "", None, None)),
        (f"    at eval (eval at run ({APP}:1:44), <anonymous>:1:1)", ("eval", APP, 1, 44)),
        (f"init/total<@{APP}:1:44", ("init/total<", APP, 1, 44)),
        (f"@{APP}:1:44", ("", APP, 1, 44)),
        (f"setTimeout handler*tick@{APP}:1:44", ("tick", APP, 1, 44)),
        (f"run@{APP} line 7 > eval:1:1", ("run", APP, 7, None)),
        ("h@https://cdn.test/preact@10.1.0/p.js:1:2", ("h", "https://cdn.test/preact@10.1.0/p.js", 1, 2)),
        ("https://cdn.test/preact@10.1.0/p.js:1:2", ("", "https://cdn.test/preact@10.1.0/p.js", 1, 2)),
        (f"global code@{APP}:1:44", ("global code", APP, 1, 44)),
        ("map@[native code]", ("map", "", None, None)),
        ("run@", ("run", "", None, None)),
    ],
)
def test_each_engines_frames(text, frame):
    assert parse_stack(text) == [frame]


def test_a_message_is_no_frame():
    assert parse_stack(f"Error: no file@{APP}:9:9\nsecond line\n    at run ({APP}:1:2)\n") == [("run", APP, 1, 2)]
    assert parse_stack("TypeError: failed at 10:30") == []


@given(st.lists(st.sampled_from(["    at ", "(", ")", " ", "@", ":", "1", "fn", APP, "\n", "eval at ", "*"])))
def test_a_position_always_has_a_url(pieces):
    assert all(frame.url for frame in parse_stack("".join(pieces)) if frame.line is not None)
