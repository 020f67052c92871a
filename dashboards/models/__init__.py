from dashboards.models.goals import Funnel, Goal
from dashboards.models.saved import Note, Segment
from dashboards.models.subscriptions import Subscription

__all__ = ["Funnel", "Goal", "Note", "Segment", "Subscription"]
