from typing import Any

from django import forms
from django.db import transaction

from alerts.forms import checkboxes
from alerts.models import Notice, StatusPage, Watch
from alerts.models.status import Stage
from alerts.status.components import MOST_COMPONENTS, set_components
from alerts.status.logos import MAX_BYTES, logo_type
from alerts.status.notices import post_update
from alerts.status.publishing import publish_soon


def _key(watch: Watch) -> str:
    return f"{watch._meta.model_name}-{watch.pk}"


class StatusPageForm(forms.ModelForm):
    website = forms.URLField(required=False, max_length=500, assume_scheme="https", help_text="The title links to it.")
    new_logo = forms.FileField(required=False, label="Logo", help_text="PNG, JPEG, GIF, WebP or SVG, up to 256 KB.")
    remove_logo = forms.BooleanField(required=False, label="Remove the logo")

    class Meta:
        model = StatusPage
        fields = ["title", "slug", "description", "website", "domain", "published", "automatic_incidents"]
        fields += ["show_response_times", "allow_subscriptions"]
        widgets = {"description": forms.Textarea({"rows": 2})}
        labels = {
            "slug": "Address",
            "domain": "Custom domain",
            "published": "Anyone can see the page",
            "automatic_incidents": "Post an incident when a component fails",
            "allow_subscriptions": "Let readers subscribe by e-mail",
        }
        help_texts = {
            "slug": "The last part of /status/…/: letters, digits and hyphens.",
            "domain": "Such as status.example.com. Point it at the proxy in front of Raah.",
        }

    def __init__(self, own_host: str, **options: Any) -> None:
        super().__init__(**options)
        page, self.own_host = self.instance, own_host
        chosen = {one.watch: one.label for one in page.components.select_related("monitor", "rule")} if page.pk else {}
        self.watches: list[Watch] = [*dict.fromkeys([*chosen, *page.project.monitors.all(), *page.project.rules.all()])]
        if not page.pk and len(monitors := list(page.project.monitors.all())) <= 20:
            chosen = dict.fromkeys(monitors, "")
        self._chosen = chosen

    @property
    def rows(self) -> list[dict[str, Any]]:
        """One for each monitor and rule. They are plain inputs, which a project with thousands can afford."""
        chosen = self._posted() if self.is_bound else self._chosen
        return [
            {"key": _key(one), "watch": one, "shown": one in chosen, "label": chosen.get(one, "")}
            for one in self.watches
        ]

    def _posted(self) -> dict[Watch, str]:
        """In the order of the rows, which the user may have moved."""
        known = {_key(watch): watch for watch in self.watches}
        keys = [key for key in self.data.getlist("shown") if key in known]  # type: ignore[attr-defined]
        return {known[key]: self.data.get(f"label-{key}", "").replace("\0", "").strip()[:100] for key in keys}

    def clean_new_logo(self) -> None:
        if upload := self.cleaned_data["new_logo"]:
            logo_type(content := upload.read(MAX_BYTES + 1))
            self.instance.logo = content
        elif self.data.get("remove_logo"):
            self.instance.logo = b""

    def clean(self) -> dict[str, Any]:
        super().clean()
        if len(self._posted()) > MOST_COMPONENTS:
            self.add_error(None, f"A page can have at most {MOST_COMPONENTS} components.")
        return self.cleaned_data

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if self.instance.domain == self.own_host:
            self.add_error("domain", "You are using Raah at this domain. A status page needs another.")

    @transaction.atomic
    def save(self, commit: bool = True) -> StatusPage:
        page: StatusPage = super().save()
        set_components(page, self._posted())
        publish_soon([page.pk])
        return page


class NoticeForm(forms.ModelForm):
    """Writes a notice with its first update, or changes one and may add an update."""

    components = checkboxes("Affects")
    status = forms.ChoiceField(choices=Stage.choices)
    body = forms.CharField(label="Update", max_length=5000, widget=forms.Textarea({"rows": 4}))

    class Meta:
        model = Notice
        fields = ["title", "impact", "components"]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.fields["components"].queryset = self.instance.page.components.select_related("monitor", "rule")  # type: ignore[attr-defined]
        if self.instance.pk:
            self.initial["status"] = self.instance.updates.all()[0].status
            self.fields["body"].required = False
            self.fields["body"].help_text = "Leave it empty to change only the title, the impact or the components."

    def clean(self) -> dict[str, Any]:
        if self.instance.pk and "status" in self.changed_data and not self.cleaned_data.get("body"):
            self.add_error("body", "Tell your readers what has changed.")
        return self.cleaned_data

    @transaction.atomic
    def save(self, commit: bool = True) -> Notice:
        notice: Notice = super().save()
        if self.cleaned_data["body"]:
            post_update(notice, self.cleaned_data["status"], self.cleaned_data["body"])
        publish_soon([notice.page_id])
        return notice
