from collections.abc import Iterator
from contextlib import contextmanager

from raah.store.connection import StoreUnavailable


@contextmanager
def explained_failures() -> Iterator[None]:
    """Turns ClickHouse's errors into one line for an operator."""
    from clickhouse_connect.driver.exceptions import DatabaseError, StreamFailureError

    try:
        yield
    except (DatabaseError, StreamFailureError) as error:
        raise StoreUnavailable(f"ClickHouse cannot be used: {' '.join(str(error).split())[:400]}") from error
