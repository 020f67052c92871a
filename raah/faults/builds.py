"""Finds the source maps in a build's output, and the script that each belongs to."""

import re
from pathlib import Path
from urllib.parse import unquote

from raah.errors import RaahError

_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
_REFERENCE = re.compile(rb"//[#@] sourceMappingURL=(\S+)")
_TAIL = 2048


def maps_in(path: Path) -> dict[str, Path]:
    """Maps by the path of their script, from a folder; or the one map that `path` is."""
    if path.is_file():
        return {path.name.removesuffix(".map"): path}
    if not path.is_dir():
        raise RaahError(f"There is no file or folder {path}.")
    files = sorted(file for file in path.rglob("*") if "node_modules" not in file.relative_to(path).parts)
    by_name = {
        file.with_suffix(""): file for file in files if file.suffix == ".map" and _is_script(file.with_suffix(""))
    }
    # Some bundlers give a map another name than its script's, and only the script tells.
    referenced = {file: named for file in files if _is_script(file) and (named := _referenced_map(file, path))}
    taken = {file.resolve() for file in referenced.values()}
    found = {script: file for script, file in by_name.items() if file.resolve() not in taken} | referenced
    if not found:
        raise RaahError(f"{path} holds no source map of a script (*.js.map). Does the build write them as files?")
    return {script.relative_to(path).as_posix(): file for script, file in sorted(found.items())}


def _is_script(file: Path) -> bool:
    return file.suffix in _SCRIPT_SUFFIXES and not file.is_dir()


def _referenced_map(script: Path, folder: Path) -> Path | None:
    with script.open("rb") as opened:
        opened.seek(max(0, script.stat().st_size - _TAIL))
        references = _REFERENCE.findall(opened.read())
    name = unquote(references[-1]).partition("?")[0] if references else ""
    if not name.endswith(".map") or not name.isprintable():
        return None
    file = script.parent / name
    return file if file.resolve().is_relative_to(folder.resolve()) and file.is_file() else None
