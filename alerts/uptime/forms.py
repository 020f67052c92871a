from typing import Any

from django import forms
from django.db import transaction

from alerts.addresses import without_password
from alerts.forms import WatchForm, checkboxes
from alerts.models import Maintenance, Monitor
from alerts.secrets import keep_secrets
from alerts.status.publishing import publish_soon


class CheckForm(WatchForm):
    url = forms.CharField(
        max_length=2000, label="Address", widget=forms.URLInput({"placeholder": "https://example.com/"})
    )
    headers = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}), help_text="Name: value, one a line.")
    forget = forms.BooleanField(required=False, label="Remove the stored headers and body")

    class Meta:
        model = Monitor
        fields = ["name", "url", "interval_seconds", "timeout_seconds", "keyword", "keyword_absent", "channels"]
        fields += ["failures_to_alert", "successes_to_recover", "certificate_days", "expected_status", "method"]
        fields += ["follow_redirects", "headers", "body"]
        widgets = {"body": forms.Textarea({"rows": 2})}
        labels = {
            "interval_seconds": "Seconds between checks",
            "timeout_seconds": "Time limit, in seconds",
            "keyword_absent": "Fail if the keyword is there, instead",
            "certificate_days": "Warn of the certificate's expiry, in days",
            "body": "Body, for a POST",
        }
        help_texts = {
            "keyword": "Optional. The check fails unless the answer holds this text.",
            "certificate_days": "0 never warns.",
            "expected_status": "Codes or ranges, such as 200-299, 401.",
        }

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.stored = Monitor.objects.filter(pk=self.instance.pk).first()
        self.initial.update(url=without_password(self.instance.url), headers="", body="")
        for name in ("headers", "body"):
            if getattr(self.instance, name):
                self.fields[name].help_text = "It is stored, and not shown again. Type to replace it."
        if not (self.instance.headers or self.instance.body):
            del self.fields["forget"]

    def clean_headers(self) -> dict[str, str]:
        lines = (line.partition(":") for line in self.cleaned_data["headers"].splitlines() if line.strip())
        return {name.strip(): value.strip() for name, _, value in lines}

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.stored and "url" in given:
            typed = [name for name in ("headers", "body") if given.get(name) or given.get("forget")]
            draft = Monitor(url=given["url"])
            keep_secrets(self.stored, draft, typed)
            given |= {name: getattr(self.stored, name) for name in ("headers", "body") if name not in typed}
            given["url"] = draft.url
        return given


class HeartbeatForm(WatchForm):
    class Meta:
        model = Monitor
        fields = ["name", "interval_seconds", "grace_seconds", "channels"]
        labels = {"interval_seconds": "Seconds between runs", "grace_seconds": "Grace time, in seconds"}
        help_texts = {"interval_seconds": "An hour is 3600, a day 86400.", "grace_seconds": "How late a run may be."}


class MaintenanceForm(forms.ModelForm):
    monitors, rules = checkboxes("Monitors"), checkboxes("Alerts")

    class Meta:
        model = Maintenance
        fields = ["title", "description", "starts_at", "ends_at", "repeat", "monitors", "rules", "published"]
        labels = {"starts_at": "Starts", "ends_at": "Ends", "published": "Announce it on status pages"}
        help_texts = {"published": "Pages that show any of these get its title and description, and mail subscribers."}
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            **dict.fromkeys(
                ("starts_at", "ends_at"), forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
            ),
        }

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        project = self.instance.project
        for name in ("monitors", "rules"):
            self.fields[name].queryset = getattr(project, name).all()  # type: ignore[attr-defined]
        self.fields["starts_at"].help_text = f"In {project.timezone}."

    def clean(self) -> dict[str, Any]:
        if not (self.cleaned_data.get("monitors") or self.cleaned_data.get("rules")):
            self.add_error("monitors", "Choose at least one monitor or alert.")
        return self.cleaned_data

    @transaction.atomic
    def save(self, commit: bool = True) -> Maintenance:
        window: Maintenance = super().save()
        publish_soon(window.project.status_pages.values_list("pk", flat=True))
        return window
