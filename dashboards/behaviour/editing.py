"""The page that creates, changes and deletes one of a project's saved things."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import Model
from django.forms import ModelForm
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render

from dashboards.behaviour.actions import common_actions
from dashboards.parts import State


def edit(
    state: State, form_class: type[ModelForm], thing: Model, back: str, saved: Callable[[Any], str | None]
) -> HttpResponse:
    request, noun = state.request, thing._meta.verbose_name
    if request.method == "POST" and "delete" in request.POST and thing.pk:
        thing.delete()
        messages.success(request, f"The {noun} “{thing}” is deleted.")
        return HttpResponseRedirect(back)
    is_new, name = thing.pk is None, str(thing)
    form = form_class(request.POST if request.method == "POST" else None, instance=thing)
    if form.is_valid():
        return HttpResponseRedirect(saved(form.save()) or back)
    context = {
        "form": form,
        "noun": noun,
        "is_new": is_new,
        "name": name,
        "back": back,
        "actions": common_actions(state),
    }
    return render(request, "behaviour/edit.html", {"project": state.project, **context})
