"""The two ways to get an account on the web: the owner's link, and an invitation."""

from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from dashboards.accounts.forms import NewMemberForm, OwnerForm
from raah.errors import RaahError
from raah.projects import people
from raah.projects.models import Invitation, Project, Team, User, digest_of
from raah.projects.services import create_user, default_team
from raah.projects.setup import owner_token


@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not _is_owner_token(token):
        advice = "It creates the first owner and works once. If Raah has an owner, sign in."
        return dead_link(request, advice)
    form = OwnerForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    with transaction.atomic():
        # Of two requests at once, the second waits here and then finds the link spent.
        Team.objects.select_for_update().get(pk=default_team().pk)
        if not _is_owner_token(token):
            return redirect(request.path)
        user = create_user(**form.cleaned_data, is_admin=True)
    return _sign_in(request, user, reverse("sites" if Project.objects.exists() else "project_create"))


@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = people.open_invitation(digest_of(token))
    if invitation is None:
        advice = f"An invitation works once, for {people.INVITATION_DAYS} days. Ask its sender for a new one."
        return dead_link(request, advice)
    user = User.objects.filter(email=invitation.email).first()
    if user and request.user.is_anonymous:
        messages.info(request, f"Sign in as {user.email} to accept the invitation.")
        return redirect_to_login(request.path)
    form = NewMemberForm(request.POST or None) if request.user.is_anonymous else None
    try:
        if request.method == "POST" and user and user == request.user:
            people.accept(invitation, user)
            return redirect(_landing(invitation))
        if form and form.is_valid():
            return _sign_in(request, people.accept_as_new_user(invitation, **form.cleaned_data), _landing(invitation))
    except RaahError as error:
        return dead_link(request, str(error))
    context = {"invitation": invitation, "place": people.place_of(invitation), "form": form, "token": token}
    return render(request, "accounts/invitation.html", context)


def _is_owner_token(token: str) -> bool:
    expected = owner_token()
    return expected is not None and constant_time_compare(token, expected)


def _landing(invitation: Invitation) -> str:
    return reverse("overview", args=[invitation.project.public_id]) if invitation.project else reverse("sites")


def _sign_in(request: HttpRequest, user: User, then: str) -> HttpResponse:
    response: HttpResponse = perform_login(request, user, redirect_url=then)
    return response


def dead_link(request: HttpRequest, advice: str) -> HttpResponse:
    return render(request, "accounts/dead_link.html", {"advice": advice}, status=404)
