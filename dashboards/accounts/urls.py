"""Only the pages of django-allauth that Raah uses have an address. There is none for signing up."""

from functools import partial, wraps
from typing import Any
from urllib.parse import urljoin

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import path, re_path
from django.views.decorators.http import require_POST
from django.views.generic import RedirectView, TemplateView

from dashboards.accounts import joining, oidc, sharing, views
from dashboards.accounts.forms import SignInForm
from dashboards.accounts.guards import user_view
from raah.projects.access import View


def public(view: View) -> View:
    """Makes allauth build its links from RAAH_URL, and not from a Host header that anyone can set."""

    @wraps(view)
    def with_public_links(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        vars(request)["build_absolute_uri"] = partial(urljoin, settings.RAAH_URL)
        return view(request, **arguments)

    return with_public_links


def page(view: Any, template: str = "form", **texts: str) -> Any:
    return view.as_view(template_name=f"accounts/{template}.html", extra_context=texts)


sign_in = account.LoginView.as_view(template_name="accounts/sign_in.html", form_class=SignInForm)
change_password = page(account.PasswordChangeView, heading="Change your password", button="Change the password")
set_password = page(account.PasswordSetView, heading="Choose a password", button="Save the password")
reset_from_link = page(account.PasswordResetFromKeyView, "reset")
confirm_by_password = page(account.ReauthenticateView, heading="Confirm that it is you", button="Go on")
confirm_by_code = page(mfa.ReauthenticateView, heading="Confirm that it is you", button="Go on")
turn_off = page(
    totp.DeactivateTOTPView,
    heading="Turn off two-factor sign-in",
    intro="Your password alone will then open your account.",
    button="Turn it off",
)
new_codes = page(
    codes.GenerateRecoveryCodesView,
    heading="Make new recovery codes",
    intro="The codes that you have now will stop working.",
    button="Make new codes",
)

urlpatterns = [
    path("setup/<slug:token>/", joining.setup, name="setup"),
    path("invitation/<slug:token>/", joining.invitation, name="invitation"),
    path("share/<slug:token>/", sharing.share, name="share"),
    path("users/", views.users, name="users"),
    path("account/", views.account, name="account"),
    path("account/login/", sign_in, name="account_login"),
    path("account/logout/", require_POST(account.logout), name="account_logout"),
    path("account/confirm/", confirm_by_password, name="account_reauthenticate"),
    path("account/password/", change_password, name="account_change_password"),
    path("account/password/set/", set_password, name="account_set_password"),
    path("account/reset/", public(views.forgot_password), name="account_reset_password"),
    path("account/reset/sent/", page(TemplateView, "reset_sent"), name="account_reset_password_done"),
    re_path(
        r"^account/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[\w-]+)/$",
        reset_from_link,
        name="account_reset_password_from_key",
    ),
    path("account/two-factor/", user_view(RedirectView.as_view(pattern_name="account")), name="mfa_index"),
    path("account/two-factor/code/", page(mfa.AuthenticateView, "second_factor"), name="mfa_authenticate"),
    path("account/two-factor/confirm/", confirm_by_code, name="mfa_reauthenticate"),
    path("account/two-factor/on/", user_view(page(totp.ActivateTOTPView, "add_totp")), name="mfa_activate_totp"),
    path("account/two-factor/off/", turn_off, name="mfa_deactivate_totp"),
    path("account/two-factor/recovery/", page(codes.ViewRecoveryCodesView, "codes"), name="mfa_view_recovery_codes"),
    path("account/two-factor/recovery/new/", user_view(new_codes), name="mfa_generate_recovery_codes"),
    path("account/sso/", public(oidc.start), name="oidc_start"),
    path("account/<slug:provider_id>/callback/", public(oidc.finish), name="openid_connect_callback"),
]
