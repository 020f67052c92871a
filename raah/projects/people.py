"""Who belongs to a team or a project: inviting them, changing their role and removing them."""

from datetime import timedelta
from typing import cast

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from raah.errors import RaahError
from raah.projects.access import role_in
from raah.projects.models import Guest, Invitation, Membership, Project, Role, Team, User, digest_of, new_token
from raah.projects.services import create_user

INVITATION_DAYS = 7

Place = Team | Project
Seat = Membership | Guest


def seats_in(place: Place) -> QuerySet:
    """A team's memberships, or a project's guests."""
    return (place.memberships if isinstance(place, Team) else place.guests).all()


def roles_in(place: Place) -> list[Role]:
    return list(Role) if isinstance(place, Team) else [Role.VIEWER, Role.EDITOR]


def place_of(invitation: Invitation) -> Place:
    return cast(Place, invitation.team or invitation.project)


@transaction.atomic
def invite(place: Place, email: str, role: int, by: User) -> str:
    """Returns the link, which cannot be read again. It replaces any earlier one for this address."""
    email, token = email.lower(), new_token()
    if seats_in(place).filter(user__email=email).exists():
        raise RaahError(f"{email} is here already.")
    place.invitations.filter(email=email).delete()
    expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    place.invitations.create(email=email, role=role, digest=digest_of(token), invited_by=by, expires_at=expires_at)
    return settings.RAAH_URL + reverse("invitation", args=[token])


def open_invitation(digest: str) -> Invitation | None:
    """An invitation lapses with its sender's right to send it, or a removed owner could come back through one."""
    invitation = Invitation.objects.filter(digest=digest, expires_at__gt=timezone.now()).first()
    return invitation if invitation and role_in(invitation.invited_by, place_of(invitation)) == Role.OWNER else None


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise RaahError("This invitation has been used.")
    if invitation.team:
        user.memberships.get_or_create(team=invitation.team, defaults={"role": invitation.role})
    else:
        user.guests.get_or_create(project=invitation.project, defaults={"role": invitation.role})


@transaction.atomic
def accept_as_new_user(invitation: Invitation, password: str | None) -> User:
    # An owner can invite any address and open the link themselves, so only an admin's word vouches for it.
    user = create_user(invitation.email, password, vouched=invitation.invited_by.is_admin)
    accept(invitation, user)
    return user


@transaction.atomic
def change_role(seat: Seat, role: Role) -> None:
    if role != Role.OWNER:
        _keep_an_owner(seat)
    seat.role = role
    seat.save(update_fields=["role"])


@transaction.atomic
def remove(seat: Seat) -> None:
    _keep_an_owner(seat)
    seat.delete()


@transaction.atomic
def create_team(name: str, owner: User) -> Team:
    team = Team.objects.create(name=name)
    team.memberships.create(user=owner, role=Role.OWNER)
    return team


def _keep_an_owner(seat: Seat) -> None:
    if isinstance(seat, Membership):
        owners = seat.team.memberships.select_for_update().filter(role=Role.OWNER).order_by("pk")
        if list(owners) == [seat]:
            raise RaahError(f"{seat.team} needs an owner. Make someone else an owner first.")
