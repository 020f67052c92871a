from ingest.imports.models import Import, Kind
from ingest.imports.report import Report
from raah.store.models import Origin
from tests.access import Expect
from tests.access.world import markup


def expectations(world):
    report = Report(read=3, skipped={"unreadable": 1}, faults=[markup("fault")], left_out=[markup("other file")])
    origin = Origin.objects.create(project=world.project, visible=True)
    Import.objects.create(origin=origin, name=markup("file"), kind=Kind.UMAMI, report=report.stored())
    return [Expect("project_imports", "editor")]
