from alerts.channels.kinds.base import Kind, NotSent
from alerts.channels.kinds.discord import Discord
from alerts.channels.kinds.email import Email
from alerts.channels.kinds.ntfy import Ntfy
from alerts.channels.kinds.pagerduty import PagerDuty
from alerts.channels.kinds.slack import Slack
from alerts.channels.kinds.teams import Teams
from alerts.channels.kinds.telegram import Telegram
from alerts.channels.kinds.webhook import Webhook

KINDS: dict[str, Kind] = {
    kind.__name__.lower(): kind() for kind in (Email, Slack, Discord, Teams, Telegram, Ntfy, PagerDuty, Webhook)
}

__all__ = ["KINDS", "Kind", "NotSent"]
