"""A team's or a project's privacy settings, and the notice that follows from them."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.template.loader import render_to_string

from dashboards.accounts.posted import saved
from dashboards.manage.sections import render_section
from raah.projects.access import ProjectRequest
from raah.projects.models import Project
from raah.projects.people import Place
from raah.projects.privacy import CHOICES

STATES = {True: "on", False: "off"}


class PrivacyForm(forms.Form):
    """Each setting is on or off, or in a project, left to its team."""

    def __init__(self, *args: Any, place: Place) -> None:
        super().__init__(*args)
        for name, texts in CHOICES.items():
            choices, chosen = [("on", "On"), ("off", "Off")], STATES[getattr(place.privacy, name)]
            if isinstance(place, Project):
                choices.insert(0, ("team", f"Team default ({STATES[getattr(place.team.privacy, name)]})"))
                chosen = chosen if name in place.privacy_choices else "team"
            self.fields[name] = forms.ChoiceField(
                choices=choices, initial=chosen, label=texts["label"], help_text=texts["help"]
            )

    def choices(self) -> dict[str, bool]:
        return {name: state == "on" for name, state in self.cleaned_data.items() if state != "team"}


def privacy(request: ProjectRequest, place: Place) -> HttpResponse:
    form = PrivacyForm(request.POST or None, place=place)
    if form.is_valid():
        place.privacy_choices = form.choices()
        place.save(update_fields=["privacy_choices"])
        return saved(request)
    notice = privacy_notice(place) if isinstance(place, Project) else None
    return render_section(request, place, "privacy", form=form, notice=notice)


def privacy_notice(project: Project) -> str:
    context = {"project": project, "privacy": project.privacy, "url": settings.RAAH_URL}
    return render_to_string("manage/privacy_notice.txt", context).strip()
