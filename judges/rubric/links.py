"""Addresses in the console, for places outside it. They hold opaque ids only."""

import os
from urllib.parse import urlencode

from judgeboard.storage.clinical.scorings import Scoring

_USUAL_ADDRESS = "http://localhost:8501"


def runs_query(scoring: Scoring, item_id: int | None = None, dimension: str = "") -> dict[str, str]:
    """Opens a scoring on the Runs page, or the checks and evidence of one of its cells."""
    cell = {"item": str(item_id), "dimension": dimension} if item_id else {}
    return {"run": str(scoring.run_id), "scoring": str(scoring.id), **cell}


def runs_link(scoring: Scoring, item_id: int | None = None, dimension: str = "") -> str:
    console = os.environ.get("JUDGEBOARD_CONSOLE_URL", "").strip().rstrip("/") or _USUAL_ADDRESS
    return f"{console}/runs?{urlencode(runs_query(scoring, item_id, dimension))}"
