"""Making projects and users, for pages, the API and commands alike."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from allauth.account.models import EmailAddress
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from raah.errors import RaahError
from raah.projects.cleaning import clean_domains, clean_timezone
from raah.projects.models import Project, Role, Team, User


@contextmanager
def readable_errors() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise RaahError(" ".join(error.messages)) from None


def default_team() -> Team:
    """The oldest team, which is made if there is none."""
    return Team.objects.order_by("pk").first() or Team.objects.create(name="My team")


@transaction.atomic
def create_project(name: str, domains: Iterable[str], timezone: str = "UTC", team: Team | None = None) -> Project:
    name = name.strip()
    if not 0 < len(name) <= 100:
        raise RaahError("A project's name must have 1 to 100 characters.")
    with readable_errors():
        domains, timezone = clean_domains(domains), clean_timezone(timezone)
    return Project.objects.create(name=name, domains=domains, timezone=timezone, team=team or default_team())


@transaction.atomic
def create_user(email: str, password: str | None, is_admin: bool = False, vouched: bool = True) -> User:
    """The first user becomes the owner of all that was made before. With no password, none will match.

    Single sign-on finds an account by its address only if whoever runs Raah has `vouched` for that address.
    """
    user = User(email=email.strip().lower(), is_admin=is_admin)
    if User.objects.filter(email=user.email).exists():
        raise RaahError(f"A user with the address {user.email} exists already.")
    is_first = not User.objects.exists()
    with readable_errors():
        user.clean_fields(exclude=["password"])
    set_password(user, password)
    EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=vouched)
    if is_first:
        default_team()
        for team in Team.objects.all():
            user.memberships.create(team=team, role=Role.OWNER)
    return user


def set_password(user: User, password: str | None) -> None:
    """Also ends the user's sessions, which are bound to the password."""
    if password is not None:
        with readable_errors():
            validate_password(password, user)
    user.set_password(password)
    user.save()


def find_team(name: str) -> Team:
    teams = list(Team.objects.filter(name__iexact=name.strip())[:2])
    if len(teams) != 1:
        raise RaahError(f"{'More than one team is' if teams else 'No team is'} named “{name}”.")
    return teams[0]


def find_user(email: str) -> User:
    if user := User.objects.filter(email=email.strip().lower()).first():
        return user
    raise RaahError(f"No user has the address {email}.")
