from dashboards.mail.sending import send_due_reports
from raah.celery import every


@every(60)
def send_reports() -> None:
    send_due_reports()
