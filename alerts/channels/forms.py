from typing import Any

from django import forms
from django.db import transaction

from alerts.addresses import host_only
from alerts.forms import CheckedForm
from alerts.models import Channel, Monitor, Rule
from alerts.secrets import keep_secrets
from raah.projects.models import Project


class ChannelForm(CheckedForm):
    """Shows the fields of the instance's kind."""

    share = forms.BooleanField(required=False, label="Let all of the team's sites use it")
    attach = forms.BooleanField(required=False, initial=True, label="Use it for this site's alerts and monitors")

    class Meta:
        model = Channel
        fields = ["name", "token", "recipient", "url", "enabled"]
        labels = {"enabled": "Send messages to it"}
        widgets = {"token": forms.PasswordInput(attrs={"autocomplete": "new-password"})}

    def __init__(self, project: Project, may_share: bool, **options: Any) -> None:
        super().__init__(**options)
        self.project, channel = project, self.instance
        self.stored = Channel.objects.filter(pk=channel.pk).first()
        self.initial.update(url=host_only(channel.url), share=channel.shared if self.stored else may_share)
        self.initial["name"] = channel.name or channel.service.label
        for name, setting in channel.service.settings.items():
            field = self.fields[name]
            field.label, field.help_text, field.required = setting.label, setting.help, setting.required
            if self.stored and name != "recipient" and getattr(channel, name):
                field.required, field.help_text = (
                    name == "url" and setting.required,
                    "It is stored. Type to replace it.",
                )
        shown = ["name", *channel.service.settings, *["share"] * may_share, "enabled" if self.stored else "attach"]
        self.fields = {name: self.fields[name] for name in shown}

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        self.instance.place_in(self.project, given.get("share", self.instance.shared))
        if self.stored and not self.errors:
            typed = {name: given[name] for name in ("url", "token") if given.get(name)}
            draft = Channel(kind=self.stored.kind, **typed)
            keep_secrets(self.stored, draft, typed)
            given |= {"url": draft.url, "token": draft.token or self.stored.token}
        return given

    @transaction.atomic
    def save(self, commit: bool = True) -> Channel:
        channel: Channel = super().save()
        if self.cleaned_data.get("attach"):
            channel.rules.add(*Rule.objects.filter(project=self.project))
            channel.monitors.add(*Monitor.objects.filter(project=self.project))
        return channel
