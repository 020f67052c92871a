from collections.abc import Iterator

from alerts.models import Delivery
from raah import meters
from raah.operations.readings import Reading, reads


@reads("Deliveries")
def deliveries() -> Iterator[Reading]:
    counts = meters.saved()
    outcomes: dict[str, float] = {name: counts[f"deliveries:{name}"] for name in ("delivered", "retried", "failed")}
    yield Reading("delivery_attempts", "Attempts", outcomes, "outcome", "counter")
    pending = Delivery.objects.filter(status=Delivery.Status.PENDING).count()
    yield Reading("deliveries_pending", "Messages that wait", {"": pending})
