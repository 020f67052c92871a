"""Prices slowness and errors in lost conversions. docs/causes.md gives the method."""

from raah.stats.impact.bands import Band, lcp_bands
from raah.stats.impact.falls import Fall, fall
from raah.stats.impact.findings import Factor, Impact
from raah.stats.impact.ranking import impact

__all__ = ["Band", "Factor", "Fall", "Impact", "fall", "impact", "lcp_bands"]
