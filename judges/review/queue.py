"""Which patients and prompts wait for a reviewer, worst first."""

import numpy as np
import pandas as pd

from judgeboard.judges.rubric.cells import REASONS

UNCHECKED, SECOND, SETTLE, UNSURE = "", "second", "settle", "unsure"
BLIND = (UNCHECKED, SECOND)
_RANKS = {reason: position for position, reason in enumerate(REASONS)}


def queues_of(cells: pd.DataFrame, me: str) -> dict[str, list[str]]:
    """The subjects in each queue, for the reviewer with this key. A subject is a patient's case, or a prompt."""
    wanted = cells.has_text & ((cells.queued_for != "") | cells.reviewed | cells.unsure)
    flags = ["reviewed", "disputed", "contested", "unsure"]
    cells = in_queue_order(
        cells.loc[wanted, ["subject", "queued_for", "safety", "kind", "score", "reviewers", *flags]]
    )
    mine = np.array([me in names for names in cells.reviewers], dtype=bool)
    chosen = {
        UNCHECKED: (cells.queued_for != "") & ~cells.reviewed & ~mine,
        SECOND: cells.reviewed & ~cells.subject.isin(cells.subject[mine].unique()),
        SETTLE: cells.disputed | cells.contested,
        UNSURE: cells.unsure,
    }
    return {name: cells.subject[rows].unique().tolist() for name, rows in chosen.items()}


def in_queue_order(cells: pd.DataFrame) -> pd.DataFrame:
    """By why each is queued. Then safety comes first, and patients before prompts."""
    ranked = cells.assign(rank=cells.queued_for.map(_RANKS), is_prompt=cells.kind != "output")
    return ranked.sort_values(["rank", "safety", "is_prompt", "score"], ascending=[True, False, True, True])


def next_in(queue: list[str], skipped: list[str]) -> str | None:
    """What a reviewer skipped comes back after everything else, in the order in which it was skipped."""
    waiting = set(queue)
    fresh = (subject for subject in queue if subject not in skipped)
    return next(fresh, None) or next((subject for subject in skipped if subject in waiting), None)
