"""Telling the operator's webhook that a run has been scored. It gets counts and a link, and nobody's text."""

import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from judgeboard.judges.rubric.findings import Findings
from judgeboard.judges.rubric.links import runs_link
from judgeboard.storage.clinical.scorings import Scoring, list_scorings
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError

SETTING = "JUDGEBOARD_WEBHOOK_URL"
_OWED = "webhook_owed"
_SECONDS = 10


def webhook_address() -> str | None:
    """Its path is often a secret, so no message repeats it."""
    if not (address := os.environ.get(SETTING, "").strip()):
        return None
    try:
        if (parts := urlsplit(address)).scheme in ("http", "https") and parts.hostname:
            return address
    except ValueError:
        pass
    raise InputError(f"{SETTING} must be an address that starts with http:// or https://.")


def announce(database: Database, scorings: Sequence[Scoring]) -> str | None:
    """Call the webhook for each scoring, and for any that it missed before. Returns what went wrong, if anything."""
    if not (address := webhook_address()):
        return None
    with database.lock("webhook"):
        owed = list(dict.fromkeys([*(database.setting(_OWED) or []), *(one.id for one in scorings)]))
        while True:
            database.save_setting(_OWED, owed)
            if not owed:
                return None
            for scoring in list_scorings(database, id=owed[0]):
                if fault := _post(address, _message(database, scoring)):
                    return (
                        f"The webhook was not told: {fault}. It will be tried again after the next scoring."
                    )
            owed.pop(0)


def _message(database: Database, scoring: Scoring) -> dict[str, object]:
    """Even the run's name is left out, since someone may have put a patient's in it."""
    findings, link = Findings.of(database, scoring), runs_link(scoring)
    text = " ".join(["Judgeboard has scored a run.", *findings.summary(), link])
    return {"event": "run_scored", "text": text, "link": link, "counts": findings.counts()}


def _post(address: str, message: dict[str, object]) -> str | None:
    import httpx2

    from judgeboard.judges.providers.destinations import is_loopback

    by_proxy = not is_loopback(urlsplit(address).hostname or "")
    try:
        # As a stream, so that the reply's body is never read.
        with httpx2.stream("POST", address, json=message, timeout=_SECONDS, trust_env=by_proxy) as reply:
            return None if reply.is_success else f"it answered with status {reply.status_code}"
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        return f"it could not be reached ({type(error).__name__})"
