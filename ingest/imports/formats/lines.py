"""Reads Raah's event lines into hits. Addresses and user agents end here."""

import codecs
import secrets
from collections.abc import Iterator
from functools import partial

from ingest.imports.blocks import Block, read_all
from ingest.imports.files.unpacking import Advance, Member
from ingest.imports.spool import entry_of
from ingest.pipeline import MAX_LINE_BYTES, LineReader, Site
from raah.errors import RaahError

PIECE_BYTES = 1 << 20


def read_lines(member: Member, site: Site, advance: Advance, workers: int) -> Iterator[Block]:
    reader = LineReader(site, secrets.token_bytes(32))
    return read_all(partial(_read_piece, member.name, reader), _pieces(member, advance), workers)


def _pieces(member: Member, advance: Advance) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines, each with its first line's number."""
    number = 1
    with member.open(advance) as file:
        while text := file.read(PIECE_BYTES):
            if number == 1 and text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise RaahError(f"{member.name} is in UTF-16. Save it as UTF-8.")
            rest = file.readline(MAX_LINE_BYTES + 1)
            text += rest
            while rest and not rest.endswith(b"\n"):  # What is over the limit is passed over, and never held.
                rest = file.readline(PIECE_BYTES)
            lines = text.removesuffix(b"\n")
            yield number, lines.removeprefix(codecs.BOM_UTF8)
            number += lines.count(b"\n") + 1


def _read_piece(name: str, reader: LineReader, piece: tuple[int, bytes]) -> Block:
    block = Block(name)
    for number, line in enumerate(piece[1].split(b"\n"), piece[0]):
        try:
            hit, dropped = reader.read(line)
        except RaahError as error:
            block.bad(number, error)
            continue
        if hit:
            block.entries.append(entry_of(hit))
            if dropped:
                block.dropped.update(dropped)
        elif line.strip():
            block.skipped[next(iter(dropped), "no_event")] += 1
    return block
