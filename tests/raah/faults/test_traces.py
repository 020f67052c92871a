import json
from datetime import timedelta

import pytest
from django.utils import timezone

from raah.errors import RaahError
from raah.faults import maps
from raah.faults.builds import maps_in
from raah.faults.traces import trace
from tests.support import bundles


def tiny(source="a.js", content="first();", mappings="AAAA", **fields):
    return json.dumps(
        {"version": 3, "sources": [source], "sourcesContent": [content], "mappings": mappings} | fields
    ).encode()


def top_frame(project, url="https://example.com/app.js", release="1.0"):
    return trace(project, release, f"Error: x\n    at f ({url}:1:1)")[0]


def test_a_real_bundle_is_restored_by_a_map_that_came_later(project, tmp_path):
    script = bundles.build(tmp_path)
    stack = bundles.stack_of(script, f"https://cdn.example.com/v2/assets/{script.name}")
    assert "totalOf" not in stack
    assert not any(frame.has_map for frame in trace(project, "1.0", stack))

    ((name, file),) = maps_in(tmp_path / "dist").items()
    maps.store(project, "1.0", name, file.read_bytes())
    bug, caller = trace(project, "1.0", stack)
    assert (bug.function, f"{bug.file}:{bug.line}:{bug.column}") == ("totalOf", bundles.BUG_AT)
    assert [line.number for line in bug.context] == list(range(4, 13))
    assert dict(bug.context)[9].strip() == bundles.BUG_LINE
    assert (caller.file, caller.line) == ("src/app.ts", 4)

    gecko = "\n".join(f"{one.function}@{one.url}:{one.line}:{one.column}" for one in (bug.minified, caller.minified))
    assert trace(project, "1.0", gecko) == [bug, caller]


def test_a_map_serves_only_its_own_project_and_release(project, make_project):
    maps.store(project, "1.0", "app.js", tiny())
    assert top_frame(project).is_mapped
    assert not top_frame(project, release="1.1").has_map
    assert not top_frame(make_project()).has_map


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/static/admin/index.js", "admin/index.js"),
        ("/shop/index.js", "dist/shop/index.js"),
        ("/index.js", None),
        ("/caf%C3%A9/%5Bslug%5D.js", "café/[slug].js"),
        ("/other.js", None),
        ("", None),
    ],
)
def test_a_script_gets_the_map_whose_path_fits_best(project, path, expected):
    for file in ("admin/index.js", "dist/shop/index.js", "café/[slug].js"):
        maps.store(project, "1.0", file, tiny(file))
    frame = top_frame(project, f"https://example.com{path}")
    assert (frame.file if frame.has_map else None) == expected


@pytest.mark.parametrize(
    "spelling", ["./js/app.js.map", "js\\app.js", "https://example.com/js/app.js?v=2", "/js/app.js"]
)
def test_an_upload_replaces_the_same_file_however_it_is_spelled(project, spelling):
    maps.store(project, "1.0", "js/app.js", tiny("old.js"))
    maps.store(project, " 1.0", spelling, tiny("new.js"))
    assert (project.source_maps.count(), top_frame(project).file) == (1, "new.js")


def test_a_bad_upload_leaves_the_good_map(project):
    maps.store(project, "1.0", "app.js", tiny())
    for release, file, content in [("1.0", "app.js", b"{}"), ("", "app.js", tiny()), ("1.0", "a%00", tiny())]:
        with pytest.raises(RaahError):
            maps.store(project, release, file, content)
    assert top_frame(project).is_mapped


def test_frames_without_code_or_a_position(project):
    maps.store(project, "1.0", "app.js", tiny("webpack://shop/./node_modules/x.js", None))
    stack = "Error: x\n" + "".join(
        f"    at f ({at})\n" for at in ("/app.js:1:1", "<anonymous>", "/app.js:9:1", "/app.js:0:0")
    )
    library, native, beyond, nowhere = trace(project, "1.0", stack)
    assert (library.file, library.is_library, library.context) == ("node_modules/x.js", True, [])
    assert (native.has_map, beyond.has_map, beyond.is_mapped, nowhere.is_mapped) == (False, True, False, False)
    assert trace(project, "1.0", "") == []


def test_source_lines_are_counted_as_javascript_does_and_cut(project):
    maps.store(project, "1.0", "app.js", tiny(content="a\fb\r\n" + "x" * 1000 + "HERE" + "y" * 1000, mappings="AACw+B"))
    first, second = top_frame(project).context
    assert first == (1, "a\fb")
    assert "xHEREy" in second.text
    assert len(second.text) < 250


def test_only_old_maps_of_old_releases_are_forgotten(project, monkeypatch):
    monkeypatch.setattr(maps, "KEEP_RELEASES", 1)
    for release, days in (("recent", 89), ("old", 91), ("newest", 5)):
        maps.store(project, release, "app.js", tiny())
        project.source_maps.filter(release=release).update(uploaded_at=timezone.now() - timedelta(days))
    maps.forget_old(project)
    assert set(project.source_maps.values_list("release", flat=True)) == {"recent", "newest"}
    project.source_maps.filter(release="recent").delete()
    project.source_maps.update(uploaded_at=timezone.now() - timedelta(900))
    maps.forget_old(project)
    assert project.source_maps.count() == 1


def test_a_build_is_searched_for_the_maps_of_scripts(tmp_path):
    files = {
        "a/app.js.map": "",
        "a/app.css.map": "",
        "types.d.ts.map": "",
        "node_modules/x/x.js.map": "",
        "chunk.mjs": "x\r\n//# sourceMappingURL=maps/f%20f.js.map?v=1\r\n",
        "maps/f f.js.map": "",
        "inline.js": "//# sourceMappingURL=data:application/json;base64,e30=",
        "leaves.js": "//# sourceMappingURL=../outside.js.map",
        "../outside.js.map": "",
    }
    for name, text in files.items():
        (tmp_path / "dist" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "dist" / name).write_text(text)
    found = maps_in(tmp_path / "dist")
    assert {script: file.name for script, file in found.items()} == {
        "a/app.js": "app.js.map",
        "chunk.mjs": "f f.js.map",
    }
