import multiprocessing
import secrets
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from django.conf import settings
from django.utils import timezone
from tqdm import tqdm

from alerts import demo as alerts_demo
from ingest.imports.blocks import WORKERS
from ingest.imports.loading import submit
from ingest.pipeline import Site
from raah.demo.setup import furnish
from raah.demo.story import DOMAIN, Story
from raah.demo.traffic import entries_of_day
from raah.jobs.following import follow
from raah.management.base import RaahCommand
from raah.projects.services import create_project


class Command(RaahCommand):
    help = "Create a project with two months of made-up traffic."

    def handle(self, *args: Any, **options: Any) -> None:
        project, plot = create_project("Demo shop", [DOMAIN]), Story(timezone.now())
        of_day = partial(entries_of_day, plot, Site.of(project), secrets.token_bytes(32))
        with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork")) as pool:
            days = tqdm(pool.map(of_day, plot.days()), "Making up traffic", len(plot.days()), False, disable=None)
            job = submit(project, "Demo traffic", "", days)
        follow(job, "Storing", " lines")
        furnish(project, plot)
        alerts_demo.fill(project)
        self.stdout.write(f"The project “{project.name}” is ready: {settings.RAAH_URL}/p/{project.public_id}/")
