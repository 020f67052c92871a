"""Names the segments that account for a metric's change. docs/causes.md gives the method."""

from raah.stats.explain.findings import Cause, Explanation, Phase
from raah.stats.explain.inquiry import explain
from raah.stats.explain.windows import parse_baseline
from raah.stats.explain.wording import segment_heading, segment_name

__all__ = ["Cause", "Explanation", "Phase", "explain", "parse_baseline", "segment_heading", "segment_name"]
