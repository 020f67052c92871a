from alerts.models.channels import Channel, Delivery
from alerts.models.history import Check, Incident, Span
from alerts.models.maintenance import Maintenance
from alerts.models.monitors import Monitor
from alerts.models.rules import Rule
from alerts.models.status import Component, Notice, Rendering, StatusPage, Subscriber, Update

# Either kind of thing that Raah keeps an eye on.
Watch = Monitor | Rule

__all__ = [
    "Channel",
    "Check",
    "Component",
    "Delivery",
    "Incident",
    "Maintenance",
    "Monitor",
    "Notice",
    "Rendering",
    "Rule",
    "Span",
    "StatusPage",
    "Subscriber",
    "Update",
    "Watch",
]
