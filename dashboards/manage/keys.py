"""API keys and share links: the ways in without an account."""

from django import forms
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.http import HttpResponse

from dashboards.accounts.posted import posted_data, posted_row, saved
from dashboards.manage.sections import render_section
from raah.projects.access import ProjectRequest
from raah.projects.keys import create_key
from raah.projects.models import Project, Scope
from raah.projects.people import Place


class KeyForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "What will use it?"}))
    scope = forms.ChoiceField(choices=Scope.choices)


class ShareForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "Who is it for?"}))
    password = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password", "placeholder": "Optional"}),
    )


def keys(request: ProjectRequest, place: Place) -> HttpResponse:
    if key := posted_row(request, "revoke", place.keys.all()):
        key.delete()
        return saved(request, f"The key “{key}” no longer works.")
    form, token = KeyForm(posted_data(request, "create")), None
    if form.is_valid():
        # The key is shown in this answer. After a redirect it would have had to be stored.
        token, form = create_key(place, **form.cleaned_data), KeyForm()
    return render_section(request, place, "keys", form=form, token=token, keys=place.keys.order_by("pk"))


def sharing(request: ProjectRequest, project: Project) -> HttpResponse:
    if link := posted_row(request, "revoke", project.share_links.all()):
        link.delete()
        return saved(request, f"The link “{link}” no longer works.")
    form = ShareForm(posted_data(request, "create"))
    if form.is_valid():
        password = form.cleaned_data["password"]
        project.share_links.create(name=form.cleaned_data["name"], password=password and make_password(password))
        return saved(request, "The link is ready to copy.")
    links = project.share_links.order_by("pk")
    return render_section(request, project, "sharing", form=form, links=links, public_url=settings.RAAH_URL)
