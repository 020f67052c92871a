import re
from typing import Any

from django import forms

from raah.hosts import display_host
from raah.projects.access import Role, teams_of
from raah.projects.cleaning import LISTS, clean_timezone, timezones
from raah.projects.models import Project, Team, User


class LinesField(forms.Field):
    """One of a project's lists, with an entry on each line."""

    def __init__(self, name: str, separator: str = r"[\s,;]+", **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": 2, "spellcheck": "false"}))
        super().__init__(required=name == "domains", **options)
        self.name, self.separator = name, separator

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "\n".join(map(display_host, value) if self.name.endswith(("domains", "hosts")) else value)

    def to_python(self, value: str | None) -> list[str]:
        return LISTS[self.name](re.split(self.separator, value or ""))


class TimezoneField(forms.ChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(label="Time zone", choices=self._zones, **options)

    def to_python(self, value: Any) -> str:
        return clean_timezone(value or "")

    @staticmethod
    def _zones() -> list[tuple[str, str]]:
        return [(zone, zone.replace("_", " ")) for zone in timezones().values()]


class ProjectForm(forms.ModelForm):
    def save(self, commit: bool = True) -> Project:
        """Writes only this form's fields, so as not to undo what someone else changed meanwhile."""
        project: Project = self.instance
        project.save(update_fields=list(self.fields))
        return project


class NewProjectForm(forms.Form):
    domains = LinesField(
        "domains",
        label="Domain",
        widget=forms.TextInput({"placeholder": "example.com", "autofocus": True, "autocapitalize": "none"}),
        help_text="Its subdomains are counted too.",
    )
    name = forms.CharField(max_length=100, required=False, help_text="Leave it empty to use the domain.")
    timezone = TimezoneField(initial="UTC", help_text="The site’s days begin at midnight in this zone.")
    team = forms.ModelChoiceField(Team.objects.none(), empty_label=None)

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        teams = teams_of(user, Role.EDITOR)
        self.fields["team"].queryset = teams  # type: ignore[attr-defined]
        if len(teams) == 1:
            self.fields["team"].widget, self.initial["team"] = forms.HiddenInput(), teams[0]
        if not self.is_bound:
            self.fields["timezone"].widget.attrs["data-local-zone"] = True

    def clean_domains(self) -> list[str]:
        """People paste www.example.com, and mean the site at example.com too."""
        return [re.sub(r"^www\.(?=.+\.)", "", domain) for domain in self.cleaned_data["domains"]]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"] or display_host(self.cleaned_data.get("domains", [""])[0])
        return name[:100]


class GeneralForm(ProjectForm):
    domains = LinesField(
        "domains",
        help_text="One on each line; subdomains are included. The tag names them too, so copy it again after a change.",
    )
    timezone = TimezoneField(help_text="A change applies from now on. Past days stay as they were counted.")

    class Meta:
        model = Project
        fields = ["name", "domains", "timezone"]


class GroupingForm(ProjectForm):
    first_party_hosts = LinesField(
        "first_party_hosts",
        label="Your other hosts",
        help_text="Hosts of your own outside the site’s domains, such as a CDN or an API. They are not third parties.",
    )
    path_patterns = LinesField(
        "path_patterns",
        r"[\r\n]+",
        label="Path patterns",
        help_text="With /org/:org, the paths /org/acme and /org/initech become one route or endpoint. "
        "A pattern may start with a host.",
    )

    class Meta:
        model = Project
        fields = ["first_party_hosts", "path_patterns"]


class ExclusionsForm(ProjectForm):
    excluded_networks = LinesField(
        "excluded_networks", label="Addresses", help_text="IP addresses or networks, such as 203.0.113.0/24."
    )
    excluded_hosts = LinesField(
        "excluded_hosts", label="Hosts", help_text="Such as staging.example.com. Subdomains are included."
    )
    excluded_paths = LinesField(
        "excluded_paths", r"[\r\n]+", label="Paths", help_text="Such as /admin/*, where * stands for anything."
    )

    class Meta:
        model = Project
        fields = ["excluded_networks", "excluded_hosts", "excluded_paths"]


class MoveForm(ProjectForm):
    class Meta:
        model = Project
        fields = ["team"]

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["team"] = forms.ModelChoiceField(teams_of(user, Role.OWNER), empty_label=None)


class DeleteForm(forms.Form):
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, *args: Any, name: str) -> None:
        super().__init__(*args)
        self.name = name
        self.fields["confirmation"].label = f"Type “{name}” to confirm"

    def clean_confirmation(self) -> None:
        if self.cleaned_data["confirmation"].split() != self.name.split():
            raise forms.ValidationError("That is not its name, so nothing was deleted.")
