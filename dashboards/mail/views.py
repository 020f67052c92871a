from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt

from dashboards.behaviour.saved import deletion
from dashboards.mail.schedule import next_due
from dashboards.mail.sending import describe_failure, send
from dashboards.models import Subscription
from dashboards.parts import State, report_view
from raah.projects.access import Role

MAX_SUBSCRIPTIONS = 100


class SubscriptionForm(forms.ModelForm):
    class Meta:
        model = Subscription
        fields = ["email", "frequency"]
        labels = {"frequency": "How often"}

    def clean_email(self) -> str:
        return str(self.cleaned_data["email"]).lower()

    def clean(self) -> dict[str, Any]:
        existing = self.instance.project.subscriptions
        if not self.errors and existing.filter(**self.cleaned_data).exists():
            raise forms.ValidationError("This address already gets that report.")
        if existing.count() >= MAX_SUBSCRIPTIONS:
            raise forms.ValidationError(f"A site can send at most {MAX_SUBSCRIPTIONS} reports.")
        return self.cleaned_data


@report_view(role=Role.EDITOR)
def subscriptions(state: State) -> HttpResponse:
    request, project = state.request, state.project
    saved = project.subscriptions.all()
    if deleted := deletion(state, saved):
        return deleted
    if "send" in request.POST:
        for subscription in saved:
            if str(subscription.pk) == request.POST["send"] and settings.RAAH_EMAIL_URL:
                _send_now(state, subscription)
        return HttpResponseRedirect(request.get_full_path())
    form = SubscriptionForm(request.POST or None, instance=Subscription(project=project))
    if form.is_valid():
        form.instance.due_at = next_due(form.instance.frequency, project.timezone, state.now)
        form.save()
        return HttpResponseRedirect(request.get_full_path())
    context = {"project": project, "form": form, "subscriptions": saved, "can_send": bool(settings.RAAH_EMAIL_URL)}
    return render(request, "mail/subscriptions.html", context)


# The token is the proof, and a mail program's one-click request has no cookie.
@csrf_exempt
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST unsubscribes, since mail scanners open every link."""
    found = Subscription.objects.filter(token=token)
    if request.method == "POST":
        found.delete()
    return render(request, "mail/unsubscribe.html", {"subscription": found.select_related("project").first()})


def _send_now(state: State, subscription: Subscription) -> None:
    if failure := send(subscription, state.now):
        messages.error(state.request, f"The report was not sent. {describe_failure(failure)}")
    else:
        messages.success(state.request, f"The latest report was sent to {subscription.email}.")
