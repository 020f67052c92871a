"""What the made-up shop's owner would have set up."""

from datetime import timedelta

from dashboards.models import Funnel, Goal, Note, Segment
from raah.demo.story import Story
from raah.projects.models import Project


def furnish(project: Project, plot: Story) -> None:
    for name, event in {"Bought": "Purchase", "Filled the cart": "Add to cart", "Subscribed": "Subscribe"}.items():
        Goal.objects.create(project=project, name=name, value=event)
    steps = [["page", "matches", ["/products/*"]], ["page", "is", ["/cart"]], ["page", "is", ["/checkout"]]]
    Funnel.objects.create(project=project, name="Checkout", steps=[*steps, ["event", "is", ["Purchase"]]])
    Segment.objects.create(project=project, name="Phones", filters=[["device", "is", ["Mobile"]]])
    Note.objects.create(project=project, day=plot.now.date() - timedelta(5), text="Newsletter: the new harvest")
