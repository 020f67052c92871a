"""Subscribing by e-mail. The forms set no cookie: a request does nothing until the address's owner confirms it."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from alerts.delivery import outbox
from alerts.models import StatusPage, Subscriber
from alerts.status.public import PAGE_POLICY, not_found

# Anyone can type anyone's address, so these bound the mail that a stranger can cause.
ASK_AGAIN_AFTER = timedelta(hours=6)
MOST_UNCONFIRMED_AN_HOUR = 100
MOST_SUBSCRIBERS = 20_000


def _say(page: StatusPage, heading: str, text: str, button: str = "", status: int = 200) -> HttpResponse:
    html = render_to_string(
        "alerts/public/message.html", {"page": page, "heading": heading, "text": text, "button": button}
    )
    headers = {"Content-Security-Policy": PAGE_POLICY, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
    return HttpResponse(html, status=status, headers=headers)


@csrf_exempt
@require_POST
def subscribe(request: HttpRequest, slug: str) -> HttpResponse:
    page = StatusPage.objects.filter(slug=slug, published=True).first()
    if not (page and page.takes_subscribers):
        return not_found()
    email = request.POST.get("email", "").strip().lower()
    try:
        validate_email(email if len(email) <= 254 else "")
    except ValidationError:
        return _say(page, "That is not an e-mail address", "Go back and check its spelling.", status=400)
    if not _ask(page, email):
        return _say(page, "Too many requests", "Please try again in an hour, or follow the feed.", status=429)
    # The same words for a known address, which nobody else should learn of.
    return _say(page, "Check your inbox", f"Unless {email} is subscribed already, a link to confirm it is on its way.")


@transaction.atomic
def _ask(page: StatusPage, email: str) -> bool:
    now = timezone.now()
    waiting = page.subscribers.filter(confirmed_at=None)
    if waiting.filter(asked_at__gt=now - timedelta(hours=1)).count() >= MOST_UNCONFIRMED_AN_HOUR:
        return False
    if page.subscribers.count() >= MOST_SUBSCRIBERS:
        return False
    subscriber, is_new = page.subscribers.get_or_create(email=email)
    if is_new or waiting.filter(pk=subscriber.pk, asked_at__lt=now - ASK_AGAIN_AFTER).update(asked_at=now):
        text = (
            f"To get an e-mail whenever {page.title} reports an incident or plans maintenance, open this link:\n\n"
            f"{page.url}confirm?token={subscriber.token}\n\nIf you did not ask for this, ignore it."
        )
        outbox.to_subscribers(page.project, [subscriber], f"[{page.title}] Confirm your subscription", text)
    return True


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def answer(request: HttpRequest, slug: str, stay: bool) -> HttpResponse:
    """A link only shows a button, since mail scanners open every link."""
    page, token = StatusPage.objects.filter(slug=slug).first(), request.GET.get("token", "")
    if not page:
        return not_found()
    subscriber = Subscriber.objects.filter(page=page, token=token).first() if token.isalnum() else None
    if not subscriber:
        if not page.published:
            return not_found()
        return _say(page, "Not subscribed", "This link has expired, or the address was unsubscribed.", status=404)
    if request.method != "POST":
        action = "Confirm subscription" if stay else "Unsubscribe"
        return _say(page, action, f"For {subscriber.email}.", button=action)
    if not stay:
        subscriber.delete()
        return _say(page, "You are unsubscribed", "Your address has been deleted.")
    page.subscribers.filter(pk=subscriber.pk, confirmed_at=None).update(confirmed_at=timezone.now())
    return _say(page, "You are subscribed", "Every e-mail has a link to unsubscribe.")
