"""What report pages are built from; docs/pages.md shows how."""

from dashboards.parts.bars import Share, share_bar, sparkline
from dashboards.parts.breakdowns import Breakdown
from dashboards.parts.charts import TimeChart
from dashboards.parts.columns import Column
from dashboards.parts.markers import Marker
from dashboards.parts.pages import render_report, report_view
from dashboards.parts.part import Part
from dashboards.parts.state import State
from dashboards.parts.tables import Table
from dashboards.parts.tabs import Tabs
from dashboards.parts.tiles import Tiles
from raah.stats.values import format_value

__all__ = [
    "Breakdown",
    "Column",
    "Marker",
    "Part",
    "Share",
    "State",
    "Table",
    "Tabs",
    "Tiles",
    "TimeChart",
    "format_value",
    "render_report",
    "report_view",
    "share_bar",
    "sparkline",
]
