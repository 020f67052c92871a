"""How often explain and impact are right, on made-up sites whose causes are known. docs/causes.md has the figures.

The real statements and search run, in this process, on a scratch store. Seeds below 100,000 are for trying changes.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

import django

from benchmarks.support.bench import Bench

if TYPE_CHECKING:
    from raah.projects.models import Project

FIRST_SEED = 100_000
INCIDENTS, SHOPS, SHOPS_WITH_HIDDEN_TRAIT = 300, 201, 45


def run(bench: Bench) -> None:
    os.environ |= {"RAAH_DATA_DIR": str(bench.scratch()), "RAAH_GEOIP_DOWNLOAD": "false"}
    os.environ["DJANGO_SETTINGS_MODULE"] = "raah.settings"
    for name in ("RAAH_CLICKHOUSE_URL", "RAAH_DATABASE_URL", "RAAH_REDIS_URL"):
        os.environ.pop(name, None)
    django.setup()
    from django.core.management import call_command

    from raah.projects.models import Project, Team
    from raah.store import connection, schema

    call_command("migrate", verbosity=0)
    schema.migrate()
    bench.callback(connection.close)
    team = Team.objects.create(name="Benchmark")

    def new_project() -> Project:
        return Project.objects.create(team=team, name="Made up", domains=["example.com"])

    _explain(bench, new_project)
    _impact(bench, new_project, SHOPS)
    print("  Beyond what impact can allow for: one unseen trait makes a visitor meet every fault more often.")
    _impact(bench, new_project, SHOPS_WITH_HIDDEN_TRAIT, hidden=True)


def _explain(bench: Bench, new_project: Callable[[], "Project"]) -> None:
    from benchmarks.planted.scoring import Score, incidents, moved_most
    from raah.stats.explain import explain

    ours, simple = Score(), Score()
    by_kind: dict[str, Score] = defaultdict(Score)
    for incident in incidents(FIRST_SEED, INCIDENTS):
        incident.store(project := new_project())
        named = [cause.segment for cause in explain(project, incident.metric, incident.period).causes]
        for score in (ours, by_kind[f"case: {incident.scenario}"], by_kind[f"metric: {incident.metric}"]):
            score.add(incident, named)
        simple.add(incident, moved_most(incident))
    bench.report(
        f"explain: F1 over {ours.cases} cases", f"{ours.f1:.3f}", f"{simple.f1:.3f}", "", "0.9", ours.f1 >= 0.9
    )
    for name, bottom in (("precision", "named"), ("recall", "planted")):
        bench.report(f"  {name}", *(f"{one.right / getattr(one, bottom):.3f}" for one in (ours, simple)))
    bench.report("  the simple method's F1, told which cases have none", f"{simple.f1_given_a_cause:.3f}")
    _at_most(bench, "explain: a cause named where there is none", ours.false_alarms, ours.cases_without)
    for name, score in sorted(by_kind.items()):
        figure = f"F1 {score.f1:.2f}" if score.planted else f"{score.false_alarms} named"
        bench.report(f"  {name} ({score.cases})", figure)


def _impact(bench: Bench, new_project: Callable[[], "Project"], shops: int, hidden: bool = False) -> None:
    from benchmarks.planted.shops import GOAL, make_shop
    from raah.stats.impact import impact

    seen: Counter[str] = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + shops):
        shop = make_shop(seed, harms=(0, 1, 3)[seed % 3], hidden=hidden)
        shop.store(project := new_project())
        found = {(one.factor, one.value): one for one in impact(project, shop.period, GOAL).factors}
        sure = {key for key, one in found.items() if one.significant}
        seen.update(
            {"blamed": bool(sure - shop.harmful), "found": len(sure & shop.harmful), "harms": len(shop.harmful)}
        )
        for key, one in found.items():
            if one.low is not None and one.high is not None:
                kind = "harmful" if key in shop.harmful else "harmless"
                seen.update({kind: 1, f"{kind} held": one.low <= shop.effects[key] <= one.high})
    for kind in ("harmful", "harmless"):
        held, of = seen[f"{kind} held"], seen[kind]
        name = f"impact: intervals that hold the effect, {kind}"
        bench.report(name, f"{held / of:.1%} of {of}", target="90%" * (not hidden), met=held >= 0.9 * of)
    _at_most(bench, "impact: any harmless factor called significant", seen["blamed"], shops, not hidden)
    bench.report("impact: harmful factors called significant", f"{seen['found']} of {seen['harms']}")


def _at_most(bench: Bench, name: str, count: int, of: int, judged: bool = True) -> None:
    bench.report(name, f"{count} of {of}", ratio=f"{count / of:.1%}", target="5%" * judged, met=count <= 0.05 * of)
