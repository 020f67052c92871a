"""Each target gives bytes to one parser. It may end in the product's own refusal, and in nothing else."""

from tests.fuzzing.targets import files, users, visitors  # noqa: F401  They register their targets.
from tests.fuzzing.targets.base import STORE, TARGETS

__all__ = ["STORE", "TARGETS"]
