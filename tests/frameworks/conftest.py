import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from dashboards.recipes import RECIPES
from tests.browser.conftest import browser, new_page, page, playwright, site  # noqa: F401
from tests.support.collector import Collector
from tests.support.server import eventually

APPS = Path(__file__).with_name("apps")
NO_TELEMETRY = {f"{tool}_TELEMETRY_DISABLED": "1" for tool in ["NEXT", "NUXT", "ASTRO"]}


def write_recipe(name, folder, *values):
    for path, text in RECIPES[name].files(*values).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def run(*command, folder, **environment):
    env = os.environ | NO_TELEMETRY | environment
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout


@contextmanager
def built(app, folder):
    """Builds an app for production, around the recipe that is already in `folder`."""
    shutil.copytree(APPS / app, folder, dirs_exist_ok=True)
    try:
        run("npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", folder=folder)
        run("npm", "run", "build", folder=folder)
        yield
    finally:
        shutil.rmtree(folder / "node_modules", ignore_errors=True)


@contextmanager
def serving(*command, port, folder, **environment):
    def is_listening():
        assert process.poll() is None, f"{command[0]} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, cwd=folder, env=os.environ | NO_TELEMETRY | environment) as process:
        try:
            eventually(is_listening, 60)
            yield
        finally:
            process.terminate()


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def collector():
    with Collector() as running:
        yield running
