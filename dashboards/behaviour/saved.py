"""Segments and notes."""

from collections.abc import Iterable

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from dashboards.models import Note, Segment
from dashboards.parts import State, report_view
from dashboards.parts.filters import encode_filter
from raah.projects.access import Role
from raah.stats.parse import parse_filters
from raah.stats.phrases import filter_text
from raah.stats.query import Filter


class SegmentForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Saving under a name that is taken replaces that segment.")


class NoteForm(forms.ModelForm):
    class Meta:
        model = Note
        fields = ["day", "text"]
        labels = {"text": "Note"}
        widgets = {"day": forms.DateInput({"type": "date"}, format="%Y-%m-%d")}


@report_view(role=Role.EDITOR)
def segments(state: State) -> HttpResponse:
    request, project = state.request, state.project
    if deleted := deletion(state, project.segments.all()):
        return deleted
    form = SegmentForm(request.POST or None)
    if state.chosen_filters and form.is_valid():
        filters = [condition.as_json() for condition in state.chosen_filters]
        Segment.objects.update_or_create(project=project, name=form.cleaned_data["name"], defaults={"filters": filters})
        messages.success(request, "The segment is saved. It is in every page’s Filter menu.")
        return HttpResponseRedirect(state.link("overview") or "")

    def listed(segment: Segment) -> tuple[Segment, str, str | None]:
        filters = parse_filters(segment.filters)
        return segment, _in_words(filters), state.link("overview", query={"filter": [*map(encode_filter, filters)]})

    context = {
        "form": form,
        "chosen": _in_words(state.chosen_filters),
        "segments": [*map(listed, project.segments.all())],
    }
    return render(request, "behaviour/segments.html", {"project": project, **context})


@report_view(role=Role.EDITOR)
def notes(state: State) -> HttpResponse:
    request, project = state.request, state.project
    if deleted := deletion(state, project.notes.all()):
        return deleted
    form = NoteForm(
        request.POST or None, instance=Note(project=project, day=min(project.today(), state.dates.last_day))
    )
    if form.is_valid():
        form.save()
        messages.success(request, "The note is on the charts.")
        return HttpResponseRedirect(request.get_full_path())
    return render(request, "behaviour/notes.html", {"project": project, "form": form, "notes": project.notes.reverse()})


def deletion(state: State, things: QuerySet) -> HttpResponse | None:
    """Deletes the row whose button was pressed, if one was."""
    key = state.request.POST.get("delete", "")
    if not (key.isdecimal() and len(key) < 19):
        return None
    things.filter(pk=key).delete()
    return HttpResponseRedirect(state.request.get_full_path())


def _in_words(filters: Iterable[Filter]) -> str:
    return "; ".join(map(filter_text, filters))
