"""Undoing a reviewer's last save. It is read from the database, so it can be undone after a reload too."""

import streamlit as st

from judgeboard.judges.review.marks import Draft, draft_of
from judgeboard.judges.rubric import spot_check
from judgeboard.pages.components.desk import Desk
from judgeboard.pages.components.visit import SUBJECT
from judgeboard.storage.clinical.reviews import Review, last_batch
from judgeboard.storage.errors import InputError, JudgeboardError

_CELLS_NAMED = 3


def undo_button(desk: Desk, subject: str | None) -> None:
    """It undoes the last save about what is open, or else the last of all."""
    mine = (desk.database, desk.scoring.id, desk.reviewer)
    batch = last_batch(*mine, set(desk.cells.text_digest[desk.cells.subject == subject])) or last_batch(*mine)

    def undo() -> None:
        try:
            if batch and not desk.visit.just_undone:
                _undo(desk, batch)
        except JudgeboardError as error:
            desk.visit.said = (str(error), "bad")

    # It rests until the reviewer does something else, or the second half of a double click would undo another.
    st.button(
        "Undo my last save", "undo", shortcut="U", disabled=not batch or desk.visit.just_undone, on_click=undo
    )


def _undo(desk: Desk, batch: list[Review]) -> None:
    digests = {digest for review in batch for digest in (review.content_digest, review.text_digest)}
    subjects = desk.cells.subject[
        desk.cells.text_digest.isin(digests) | desk.cells.content_digest.isin(digests)
    ]
    if subjects.empty:
        raise InputError("Nothing was undone: your last save was about text that is not here any more.")
    reading, ids = desk.read(subjects.iloc[0]), {review.id for review in batch}
    titles = [cell.title for cell in reading.cells() if any(one.id in ids for one in cell.history)]
    spot_check.undo(desk.database, desk.scoring, batch, desk.reviewer)
    if titles:  # There are none if this click's first half has undone it already.
        undone, unsaved = draft_of(reading, batch), desk.unsaved(reading.subject)
        note = f"{undone.note} {unsaved.draft.note}".strip()
        unsaved.draft = Draft(marks=undone.marks + unsaved.draft.marks, note=note)
        more = f" and {len(titles) - _CELLS_NAMED} more" * (len(titles) > _CELLS_NAMED)
        back = " Your marks are back, unsaved." * bool(undone.marks)
        listed = "; ".join(titles[:_CELLS_NAMED])
        desk.visit.said = (f"Undid your save of {reading.name}: {listed}{more}.{back}", "warn")
    desk.visit.just_undone = True
    st.query_params[SUBJECT] = reading.subject
