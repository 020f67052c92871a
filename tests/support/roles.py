"""One process of a scaled-out installation."""

import os

from tests.support.server import Installation


class Role(Installation):
    """It has a data folder of its own, as it would on a machine of its own."""

    def __init__(self, folder, role, **environment):
        super().__init__(folder, **environment)
        self.serve_options = ["--role", role]

    def signal(self, number):
        os.killpg(self.process.pid, number)
