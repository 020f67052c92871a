"""The event store's rows mean something only beside their own relational database, so each knows the other."""

from raah import installation
from raah.errors import RaahError
from raah.models import Installation, new_name
from raah.store.connection import execute, select
from raah.store.models import StoredDay
from raah.store.replication import catch_up, is_replicated
from raah.store.schema import PROJECT_TABLES
from raah.store.table import Table

NAME = Table("store_name", {"name": "String"}, order_by="name", partition_by="tuple()")
_ADVICE = "Set it back, or move the data with `raah backup` and `raah restore`."


class Mismatch(RaahError):
    code = "mismatch"


def check() -> None:
    """Refuses a store and a database that do not belong together, unless neither knows of any event yet."""
    carried, expected = _carried_name(), installation.record().store
    if carried == expected:
        if not carried:
            pair()
        return
    if expected and StoredDay.objects.exists():
        raise Mismatch(f"This ClickHouse lacks the installation's events: has RAAH_CLICKHOUSE_URL changed? {_ADVICE}")
    if holds_rows():
        raise Mismatch(f"This ClickHouse holds another installation's events: has RAAH_DATABASE_URL changed? {_ADVICE}")
    pair()


def pair() -> None:
    if not (name := _carried_name()):
        NAME.insert([(name := new_name(),)])
    Installation.objects.filter(pk=installation.record().pk).update(store=name)


def holds_rows() -> bool:
    names = [table.name for table in PROJECT_TABLES]
    found = "SELECT 1 FROM system.tables WHERE database = currentDatabase() AND name IN {names:Array(String)}"
    return bool(select(f"{found} AND total_rows > 0", {"names": names}))


def _carried_name() -> str:
    execute(NAME.create_statement(is_replicated()))
    catch_up(NAME)
    return str(select(f"SELECT min(name) FROM {NAME.name}")[0][0])
