"""The table behind the writer's memory of open visits and views: opaque states by key, kept for two to three days."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from raah.store.connection import execute, work_client
from raah.store.replication import catch_up
from raah.store.table import Table, deduplication
from raah.store.torn_parts import checked_insert

MEMORY = Table(
    "writer_memory",
    {
        "origin": "UInt32",
        "key": "UInt64",
        "batch": "UInt64",
        "project": "UInt32",
        "state": "String",
        "written": "Date DEFAULT today()",
    },
    order_by="key",
    partition_by="(origin, written)",
    codecs={"key": "NONE", "state": "LZ4"},
    ttl="written + 3",
    settings={"index_granularity": 256, "ttl_only_drop_parts": 1, "max_compress_block_size": 65536},
)
_INSERTED = list(MEMORY.columns)[:-1]


def save(origin: int, batch: int, states: Mapping[int, bytes], projects: Iterable[int], token: str = "") -> None:
    """Stores one batch's states. `projects` gives each state's project, in the same order."""
    columns: list[list[Any]] = [[origin] * len(states), list(states), [batch] * len(states), list(projects)]
    columns.append(list(states.values()))
    with work_client() as client, checked_insert(client, MEMORY.name):
        client.insert(
            MEMORY.name,
            columns,
            column_names=_INSERTED,
            column_type_names=[MEMORY.columns[name] for name in _INSERTED],
            column_oriented=True,
            settings=deduplication(token),
        )
    columns.clear()  # The client keeps them in a cycle, and megabytes would pile up until the next collection.


def load(origin: int, before_batch: int, keys: list[int]) -> dict[int, bytes]:
    """The states as they were before a batch, so that replaying it builds the same rows."""
    catch_up(MEMORY)
    with work_client() as client:
        found = client.query(
            f"SELECT key, argMax(state, batch) FROM {MEMORY.name} "
            "WHERE origin = {origin:UInt32} AND key IN {keys:Array(UInt64)} AND batch < {batch:UInt64} GROUP BY key",
            {"origin": origin, "keys": keys, "batch": before_batch},
            query_formats={"String": "bytes"},
        )
    return dict(found.result_rows)  # type: ignore[arg-type]


def live_keys(shard: int, shards: int) -> Iterator[Iterable[int]]:
    """All keys that live traffic has left for one shard, in blocks."""
    catch_up(MEMORY)
    with (
        work_client() as client,
        client.query_column_block_stream(
            f"SELECT key FROM {MEMORY.name} WHERE origin = 0 AND project % {{shards:UInt32}} = {{shard:UInt32}}",
            {"shard": shard, "shards": shards},
        ) as blocks,
    ):
        for (keys,) in blocks:
            yield keys


def forget(origin: int) -> None:
    execute(f"ALTER TABLE {MEMORY.name} DELETE WHERE origin = {{origin:UInt32}}", {"origin": origin})
