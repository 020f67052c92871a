"""A team's members, or a project's guests."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from dashboards.accounts.guards import user_of
from dashboards.accounts.mail import try_to_mail
from dashboards.accounts.posted import posted_data, posted_row, saved
from dashboards.manage.sections import render_section
from raah.errors import RaahError
from raah.projects import people
from raah.projects.access import ProjectRequest, Role, role_in
from raah.projects.models import Project


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(coerce=lambda value: Role(int(value)))

    def __init__(self, *args: Any, place: people.Place) -> None:
        super().__init__(*args)
        self.fields["role"].choices = [(role.value, role.label) for role in people.roles_in(place)]  # type: ignore[attr-defined]


class InviteForm(RoleForm):
    email = forms.EmailField(label="E-mail address", max_length=254)

    field_order = ["email", "role"]


def manage_people(request: ProjectRequest, place: people.Place) -> HttpResponse:
    form = InviteForm(posted_data(request, "invite"), place=place)
    invited = None
    try:
        if request.method == "POST" and (response := _change(request, place)):
            return response
        if form.is_valid():
            invited = _invite(request, place, **form.cleaned_data)
            form = InviteForm(place=place)
    except RaahError as error:
        messages.error(request, str(error))
    members = place.team.memberships.count() if isinstance(place, Project) else None
    return render_section(
        request,
        place,
        "people",
        form=form,
        invited=invited,
        roles=people.roles_in(place),
        seats=people.seats_in(place).select_related("user").order_by("-role", "user__email"),
        invitations=place.invitations.filter(expires_at__gt=timezone.now()).order_by("email"),
        members=members,
    )


def _change(request: ProjectRequest, place: people.Place) -> HttpResponse | None:
    seats = people.seats_in(place)
    if seat := posted_row(request, "leave", seats.filter(user=request.user)):
        people.remove(seat)
        messages.success(request, f"You have left {place}.")
        return redirect("sites")
    if not request.access.is_owner:
        raise PermissionDenied("Only an owner can change who is here.")
    if seat := posted_row(request, "remove", seats):
        people.remove(seat)
        return saved(request, f"Removed {seat.user}.") if role_in(request.user, place) else redirect("sites")
    if (seat := posted_row(request, "change", seats)) and (form := RoleForm(request.POST, place=place)).is_valid():
        people.change_role(seat, form.cleaned_data["role"])
        return saved(request, f"{seat.user} now has the {seat.role.label.lower()} role.")
    if invitation := posted_row(request, "revoke", place.invitations.all()):
        invitation.delete()
        return saved(request, f"The invitation of {invitation.email} no longer works.")
    return None


def _invite(request: ProjectRequest, place: people.Place, email: str, role: Role) -> dict[str, Any]:
    link = people.invite(place, email, role, user_of(request))
    invited = {"email": email, "link": link, "days": people.INVITATION_DAYS, "sender": request.user, "place": place}
    return invited | {"mailed": try_to_mail(email, f"Join {place} on Raah", "accounts/invitation_mail.txt", invited)}
