"""Inputs that take long to make are kept between runs, in the user's cache folder."""

import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

FOLDER = platformdirs.user_cache_path("raah-benchmarks", ensure_exists=True)


def cached(name: str, version: str, make: Callable[[Path], object]) -> Path:
    """A folder that `make` has filled. Other versions of it are removed."""
    folder = FOLDER / f"{name}@{version}"
    with FileLock(FOLDER / f"{name}.lock"):
        if not (folder / "complete").exists():
            for other in FOLDER.glob(f"{name}@*"):
                shutil.rmtree(other)
            print(f"  (making {name}, once)", flush=True)
            folder.mkdir()
            make(folder)
            (folder / "complete").touch()
    return folder
