from raah.projects import people
from raah.projects.models import Role
from tests.access import Expect
from tests.access.world import markup


def expectations(world):
    invitation = people.invite(world.team, "invited@example.org", Role.VIEWER, world.owner).split("/")[-2]
    locked = world.project.share_links.create(name=markup("link"), password="no hash matches this")
    return [
        Expect("setup", "nobody", token="spent"),
        Expect("invitation", "public", token=invitation),
        Expect("share", "public", token=locked.token),
        Expect("users", "admin"),
        Expect("account", "user"),
        Expect("account_login", "public", status={200, 302}),
        Expect("account_logout", "public", status=405),
        Expect("account_reauthenticate", "user"),
        Expect("account_change_password", "user"),
        Expect("account_set_password", "user", status=302),
        Expect("account_reset_password", "public"),
        Expect("account_reset_password_done", "public"),
        Expect("account_reset_password_from_key", "public", uidb36="1", key="wrong"),
        Expect("mfa_index", "user", status=302),
        Expect("mfa_authenticate", "public", status={302, "sign in"}),
        Expect("mfa_reauthenticate", "user", status=302),
        Expect("mfa_activate_totp", "user", status=302),
        Expect("mfa_deactivate_totp", "user", status=404),
        Expect("mfa_view_recovery_codes", "user", status=404),
        Expect("mfa_generate_recovery_codes", "user", status=302),
        Expect("oidc_start", "public", status=405),
        Expect("openid_connect_callback", "nobody", provider_id="oidc"),
    ]
