"""What a project may collect and show. A project's own choice wins over its team's, and that over the default."""

from dataclasses import dataclass, field, fields


def _choice(default: bool, label: str, help: str) -> bool:
    return field(default=default, metadata={"label": label, "help": help})


@dataclass(frozen=True)
class Privacy:
    visit_timelines: bool = _choice(True, "Visit timelines", "Members can open a single visit and follow its steps.")
    campaign_tags: bool = _choice(True, "Campaign tags", "A link’s utm_ and ref parameters are stored.")
    city: bool = _choice(True, "City", "The visitor’s city is stored. Country and region are stored either way.")
    isp: bool = _choice(True, "Internet provider", "The name and number of the visitor’s network are stored.")
    honor_gpc: bool = _choice(
        False, "Honour Global Privacy Control", "Nothing is stored from a browser that sends this signal."
    )

    @classmethod
    def of(cls, *layers: dict[str, bool]) -> "Privacy":
        """The settings that result from layers of choices, the strongest last."""
        return cls(**{name: value for layer in layers for name, value in layer.items() if name in CHOICES})


CHOICES = {choice.name: choice.metadata for choice in fields(Privacy)}
