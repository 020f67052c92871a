"""Reads a file of event lines into hits, on every core. Addresses and user agents end here."""

import codecs
import multiprocessing
import os
import secrets
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import IO

from ingest.imports.spool import Entry, entry_of
from ingest.pipeline import MAX_LINE_BYTES, LineReader, Site
from raah.errors import RaahError

BLOCK_BYTES = 1 << 20
WORKERS = min(os.cpu_count() or 1, 4)


@dataclass
class Block:
    """What came of a run of lines."""

    entries: list[Entry] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    bad_lines: list[tuple[int, str]] = field(default_factory=list)


_reader: LineReader


def read_lines(file: IO[bytes], site: Site) -> Iterator[Block]:
    # Forked, since each worker would otherwise spend seconds on starting Django.
    with ProcessPoolExecutor(
        WORKERS, multiprocessing.get_context("fork"), _start_worker, (site, secrets.token_bytes(32))
    ) as pool:
        under_way: deque[Future[Block]] = deque()
        for first_line, text in _blocks(file):
            under_way.append(pool.submit(_read_block, first_line, text))
            if len(under_way) > 2 * WORKERS:
                yield under_way.popleft().result()
        for future in under_way:
            yield future.result()


def _blocks(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines, each with its first line's number."""
    number = 1
    while text := file.read(BLOCK_BYTES):
        if number == 1 and text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise RaahError("The file is in UTF-16. Save it as UTF-8.")
        rest = file.readline(MAX_LINE_BYTES + 1)
        text += rest
        while rest and not rest.endswith(b"\n"):  # What is over the limit is passed over, and never held.
            rest = file.readline(BLOCK_BYTES)
        lines = text.removesuffix(b"\n")
        yield number, lines.removeprefix(codecs.BOM_UTF8)
        number += lines.count(b"\n") + 1


def _start_worker(site: Site, secret: bytes) -> None:
    global _reader
    _reader = LineReader(site, secret)


def _read_block(first_line: int, text: bytes) -> Block:
    block = Block()
    for number, line in enumerate(text.split(b"\n"), first_line):
        try:
            hit, dropped = _reader.read(line)
        except RaahError as error:
            block.bad_lines.append((number, str(error)))
            continue
        if dropped:
            block.dropped.update(dropped)
        if hit:
            block.entries.append(entry_of(hit))
    return block
