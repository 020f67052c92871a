"""A message as channels see it. Its payload is the body of the webhook, and every other form derives from that."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

HEADLINES = {
    "alert.firing": "Firing",
    "alert.resolved": "Resolved",
    "monitor.down": "Down",
    "monitor.up": "Up",
    "certificate.expiring": "Certificate expiring",
    "certificate.renewed": "Certificate renewed",
    "channel.test": "Test",
}
PROBLEMS = ("alert.firing", "monitor.down", "certificate.expiring")


def payload_of(type: str, at: datetime, data: dict[str, Any]) -> dict[str, Any]:
    return {"type": type, "timestamp": at.isoformat(), "data": data}


@dataclass(frozen=True)
class Message:
    id: str
    payload: dict[str, Any]

    @property
    def type(self) -> str:
        return str(self.payload["type"])

    @property
    def data(self) -> dict[str, Any]:
        return dict(self.payload["data"])

    @property
    def is_problem(self) -> bool:
        return self.type in PROBLEMS

    @property
    def is_test(self) -> bool:
        return self.type == "channel.test"

    @property
    def title(self) -> str:
        return one_line(f"{HEADLINES[self.type]}: {self.data['name']} ({self.data['project']['name']})")

    @property
    def text(self) -> str:
        """Plain text, which holds what users and visitors wrote."""
        explanation = self.data.get("explanation") if self.is_problem else None
        return "\n".join(filter(None, [self.data["summary"], explanation]))

    @property
    def link(self) -> str:
        return str(self.data["url"])


def one_line(text: str) -> str:
    return " ".join(text.split())


def cut(text: str, limit: int, encoding: str = "utf-16-le") -> str:
    """Cuts between characters, to `limit` units of an encoding. Most services count as JavaScript does."""
    unit, encoded = len(" ".encode(encoding)), text.encode(encoding)
    if len(encoded) <= limit * unit:
        return text
    return encoded[: limit * unit - len("…".encode(encoding))].decode(encoding, "ignore") + "…"
