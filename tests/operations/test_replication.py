"""The embedded engine cannot replicate, so this checks only what would be sent to a Replicated database."""

import pytest

from raah.store import memory, pairing, replication, schema
from raah.store.connection import select


def parsed(statement):
    return select("SELECT formatQuerySingleLine({sql:String})", {"sql": statement})[0][0]


@pytest.mark.parametrize("table", [*schema.PROJECT_TABLES, schema.VERSIONS, pairing.NAME], ids=lambda table: table.name)
def test_a_declaration_gives_the_same_table_replicated(store, table):
    plain, replicated = (parsed(table.create_statement(replicated)) for replicated in (False, True))
    engine = replicated.split("ENGINE = ")[1].split()[0].partition("(")[0]
    assert engine == ("ReplicatedReplacingMergeTree" if table.version else "ReplicatedMergeTree")
    assert select("SELECT supports_replication FROM system.table_engines WHERE name = {name:String}", {"name": engine})[
        0
    ][0]
    assert "non_replicated" not in replicated
    assert replicated.replace("= Replicated", "= ").split(" SETTINGS ")[0] == plain.split(" SETTINGS ")[0]


def test_the_writer_waits_for_its_replica_before_it_reads(store, monkeypatch):
    sent = []
    monkeypatch.setattr(replication, "is_replicated", lambda: True)
    monkeypatch.setattr(replication, "execute", lambda statement: sent.append(parsed(statement)))
    memory.load(0, 1, [1])
    list(memory.live_keys(0, 1))
    assert sent == ["SYSTEM SYNC REPLICA writer_memory LIGHTWEIGHT"] * 2
