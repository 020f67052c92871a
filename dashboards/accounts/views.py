"""A user's own account, and the admins' list of all accounts."""

from allauth.account import views as account_views
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.accounts.guards import admin_view, user_of, user_view
from dashboards.accounts.posted import posted_row
from raah.projects.models import User
from raah.projects.recovery import remove_second_factor, reset_link

_reset_by_mail = account_views.PasswordResetView.as_view(
    template_name="accounts/form.html",
    extra_context={
        "heading": "Reset your password",
        "intro": "Raah will send you a link to choose a new one.",
        "button": "Send the link",
    },
)


def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.RAAH_EMAIL_URL:
        return render(request, "accounts/reset_without_mail.html")
    response: HttpResponse = _reset_by_mail(request)
    return response


@user_view
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    identities = SocialAccount.objects.filter(user=user)
    if "disconnect" in request.POST and user.has_usable_password():
        identities.delete()
        return redirect("account")
    context = {
        "has_second_factor": Authenticator.objects.filter(user=user).exists(),
        "is_connected": identities.exists(),
    }
    return render(request, "accounts/account.html", context)


@admin_view
def users(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {}
    # An admin cannot act on themselves, so one always remains.
    others = User.objects.exclude(pk=user_of(request).pk)
    if user := posted_row(request, "reset", others):
        context = {"reset_user": user, "reset_link": reset_link(user)}
    elif user := posted_row(request, "remove_second_factor", others):
        remove_second_factor(user)
        messages.success(request, f"{user} now signs in without a second factor.")
    elif user := posted_row(request, "promote", others) or posted_row(request, "demote", others):
        user.is_admin = "promote" in request.POST
        user.save(update_fields=["is_admin"])
        messages.success(request, f"{user} is {'now' if user.is_admin else 'no longer'} an admin.")
    elif user := posted_row(request, "delete", others):
        user.delete()
        messages.success(request, f"Deleted the account of {user}.")
    if request.method == "POST" and not context:
        return redirect("users")
    context["users"] = (
        User.objects.annotate(has_second_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk"))))
        .prefetch_related("memberships__team", "guests__project")
        .order_by("email")
    )
    return render(request, "accounts/users.html", context)
