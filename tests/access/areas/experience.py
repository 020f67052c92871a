import json

from raah.faults import groups, maps
from raah.stats import visits
from tests.access import Expect
from tests.access.world import markup
from tests.support.traffic import ALL_TIME, by, line, load


def expectations(world):
    project, release = world.project, markup("release")
    source = {"version": 3, "sources": [markup("source")], "sourcesContent": [markup("code")]}
    source |= {"names": [markup("name")], "mappings": ";;AAAAA"}
    stored = maps.store(project, release, "app.js", json.dumps(source).encode())
    maps.store(project, release, markup("script"), json.dumps(source).encode())
    groups.refresh(project)
    key = project.error_groups.get(name=markup("error")).key
    (visit,) = visits.latest(project, ALL_TIME, (), visits.Having("errors"), 1)
    load(project, [line("10:00", release=markup("earlier release"))])

    def only(dimension, value):
        return {"filter": json.dumps([dimension, "is", [value]])}

    endpoint = next(iter(by(project, "endpoint", "requests", filters=[["kind", "is", ["api"]]])))
    return [
        Expect("vitals", "shared"),
        Expect("network", "shared"),
        Expect("network", "shared", query=only("endpoint", endpoint)),
        Expect("third_parties", "shared"),
        Expect("third_parties", "shared", query=only("host", "cdn.example.net")),
        Expect("releases", "shared"),
        Expect("visits", "viewer"),
        Expect("visit", "viewer", visit_id=visits.public_id(visit)),
        Expect("errors", "shared"),
        Expect("error_group", "shared", key=key),
        Expect("error_group_status", "editor", status=405, key=key),
        Expect("source_maps", "viewer", post="editor", query={"release": release}),
        Expect("api_sourcemaps", "read key", post="manage key"),
        Expect("api_sourcemaps_item", "read key", post="manage key", pk=stored.pk),
    ]
