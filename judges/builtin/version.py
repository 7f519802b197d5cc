"""A digest of the code behind a judge's answers, so that changing it never reuses a stale result or figure."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def logic_digest(package: str, others: Iterable[Path] = ()) -> str:
    """Of one judge's package, the packages that both judges share, and any `others`."""
    here = Path(__file__).parent
    folders = (here / package, here / "model", here.parent / "text")
    digest = hashlib.sha256()
    for path in [*(path for folder in folders for path in sorted(folder.rglob("*.py"))), *sorted(others)]:
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:16]
