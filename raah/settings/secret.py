import os
import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret(path: Path) -> str:
    """Returns the secret in `path`, which the first caller generates."""
    if not path.exists():
        with FileLock(f"{path}.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                with draft.open("w") as out:
                    draft.chmod(0o600)
                    out.write(secrets.token_urlsafe(48))
                    out.flush()
                    os.fsync(out.fileno())
                draft.replace(path)
    return path.read_text().strip()
