"""What the console remembers of a reviewer between clicks."""

from dataclasses import dataclass, field

import streamlit as st
from markupsafe import Markup

from judgeboard.judges.review.marks import Draft
from judgeboard.pages.components.markup import Tone, box, muted
from judgeboard.storage.clinical.reviews import reviewer_key
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database

SUBJECT = "case"
"""The link's parameter that holds what is open, so that a colleague's decision never swaps it mid-reading."""


@dataclass
class Visit:
    """What one browser tab remembers."""

    place: object = None
    """The scoring, reviewer and queue that `said` is about."""
    handled: str = ""
    """The id of the reader's last message that was acted on."""
    said: tuple[str, Tone] | None = None
    just_undone: bool = False
    skipped: list[str] = field(default_factory=list)
    verdicts_seen: set[tuple[int, str]] = field(default_factory=set)
    """The scorings and subjects that can no longer be read blind."""

    def start_afresh(self) -> None:
        self.said, self.just_undone = None, False

    def news(self) -> Markup:
        """What the reviewer's last action did."""
        words, tone = self.said or ("", "plain")
        return muted(words) if tone == "plain" else box(f"notice text {tone}", words)


@dataclass
class Unsaved:
    draft: Draft = field(default_factory=Draft)
    handled: str = ""
    """After a dropped tunnel, the browser sends its last message again to a session that has not heard it."""


def unsaved_work(database: Database, scoring: Scoring, reviewer: str, subject: str) -> Unsaved:
    """Kept in the console's memory, where it outlasts a reload. A note must not be stored on a laptop."""
    return _unsaved(str(database.path), scoring.id, reviewer_key(reviewer), subject)


@st.cache_resource(max_entries=1000, ttl=24 * 3600, show_spinner=False)
def _unsaved(path: str, scoring_id: int, reviewer: str, subject: str) -> Unsaved:
    return Unsaved()
