"""Builds the beacon and the assets into a wheel, so that whoever installs it needs no Node."""

import shutil
import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AssetsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # In a checkout, make keeps them current.
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Raah from source needs Node 20 or later. A ready wheel does not.")
        subprocess.run([npm, "ci", "--omit=dev"], cwd=self.root, check=True)
        subprocess.run([npm, "run", "build"], cwd=self.root, check=True)
