from allauth.core import ratelimit
from django.contrib.auth.hashers import check_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from dashboards.accounts.forms import SharePasswordForm
from dashboards.accounts.joining import dead_link
from raah.projects.access import open_share
from raah.projects.models import ShareLink


@never_cache
def share(request: HttpRequest, token: str) -> HttpResponse:
    """Opens a share link. Its query, such as a period, goes on to the overview."""
    link = ShareLink.objects.filter(token=token).select_related("project").first()
    if link is None:
        return dead_link(request, "It may have been revoked. Ask its sender for a new one.")
    if link.password:
        form = SharePasswordForm(request.POST or None)
        if form.is_valid():
            if not ratelimit.consume(request, action="share_password", key=link.token):
                form.add_error(None, "Too many attempts. Try again in five minutes.")
            elif not check_password(form.cleaned_data["password"], link.password):
                form.add_error("password", "This password is wrong.")
        if not form.is_valid():
            return render(request, "accounts/share_password.html", {"form": form})
    open_share(request, link)
    return redirect(reverse("overview", args=[link.project.public_id], query=request.GET))
