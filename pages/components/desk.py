"""A reviewer at work on one scoring: acting on the reader's messages.

Streamlit may abandon a run of the page at any moment and start another, so every step here is safe to repeat, and
what has been saved is always read back from the database.
"""

import pandas as pd
import streamlit as st

from judgeboard.judges.review.marks import Draft, save_marks
from judgeboard.judges.review.questions import answer_question, question_on
from judgeboard.judges.review.queue import BLIND
from judgeboard.judges.review.reading import Cell, Reading, load_reading
from judgeboard.pages.components import safe
from judgeboard.pages.components.markup import counted
from judgeboard.pages.components.reader.view import Message, Shown, latest_message, show_reader
from judgeboard.pages.components.run_choice import cells_of
from judgeboard.pages.components.visit import SUBJECT, Unsaved, Visit, unsaved_work
from judgeboard.storage.clinical.reviews import latest_review_id
from judgeboard.storage.clinical.score import LOW
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError, JudgeboardError


class Desk:
    """`queue` is None where a reviewer browses, and is not working through one."""

    def __init__(self, database: Database, scoring: Scoring, reviewer: str, queue: str | None) -> None:
        self.database, self.scoring, self.reviewer, self._queue = database, scoring, reviewer, queue
        self.visit: Visit = st.session_state.setdefault("visit", Visit())
        if self.visit.place != (scoring.id, reviewer, queue):
            self.visit.place = (scoring.id, reviewer, queue)
            self.visit.start_afresh()
        if (message := latest_message()) and message.id != self.visit.handled:
            self._act_on(message)
            self.visit.handled = message.id
        self._latest_review = latest_review_id(database)
        self.cells: pd.DataFrame = cells_of(database, scoring)

    def show(self, subject: str) -> None:
        reading = load_reading(self.database, self.scoring, self.cells, subject)
        if not reading.sections:
            safe.notice("This is being judged again. Look again in a moment.", "warn")
            return
        blind = self._queue in BLIND and any(map(self._is_asked, reading.cells()))
        if not blind:
            self.visit.verdicts_seen.add((self.scoring.id, subject))
        shown = Shown(
            scoring=self.scoring.id,
            reviewer=self.reviewer,
            queue=self._queue,
            subject=subject,
            blind=blind,
            contents=reading.contents,
            latest_review=self._latest_review,
        )
        if not reading.readable:  # An unsaved note goes with the text that it was about.
            self.unsaved(subject).draft.note = ""
        draft = self.unsaved(subject).draft
        show_reader(reading, shown, draft, self._is_asked if blind else None, self.visit.handled)
        # After a dropped tunnel, the new session hears the browser's message only once the reader is drawn.
        if (message := latest_message()) and message.id != self.visit.handled:
            st.rerun()

    def _is_asked(self, cell: Cell) -> bool:
        return cell.is_asked(self.reviewer, self._queue or "")

    def unsaved(self, subject: str) -> Unsaved:
        return unsaved_work(self.database, self.scoring, self.reviewer, subject)

    def read(self, subject: str) -> Reading:
        return load_reading(self.database, self.scoring, cells_of(self.database, self.scoring), subject)

    def _act_on(self, message: Message) -> None:
        shown = message.shown
        if (shown.scoring, shown.reviewer, shown.queue) != (self.scoring.id, self.reviewer, self._queue):
            return
        unsaved = self.unsaved(shown.subject)
        if message.id != unsaved.handled:
            unsaved.draft = message.draft
            if message.do != "keep":
                self._decide(message, unsaved)
            unsaved.handled = message.id

    def _decide(self, message: Message, unsaved: Unsaved) -> None:
        self.visit.start_afresh()
        try:
            if message.do == "save":
                self._save(message, unsaved)
            elif message.do == "answer":
                self._answer(message, unsaved)
            else:
                self._leave(message.shown.subject)
        except JudgeboardError as error:
            self.visit.said = (str(error), "bad")

    def _leave(self, subject: str) -> None:
        self.visit.skipped = [*(other for other in self.visit.skipped if other != subject), subject]
        st.query_params.pop(SUBJECT, None)

    def _save(self, message: Message, unsaved: Unsaved) -> None:
        shown, reading = message.shown, self.read(message.shown.subject)
        if reading.contents != shown.contents:
            gone = set(shown.contents.split()) - set(reading.contents.split())
            change = "some of this text is not here any more" if gone else "another section has just arrived"
            raise InputError(f"Nothing was saved: {change}.")
        save_marks(
            self.database,
            self.scoring,
            reading,
            self.reviewer,
            message.draft,
            message.id,
            queue=self._queue if shown.blind else None,
            blind=shown.blind and (self.scoring.id, shown.subject) not in self.visit.verdicts_seen,
        )
        unsaved.draft = Draft()
        saved = f"Saved {reading.name} with {counted(len(message.draft.marks), 'mark')}."
        if shown.blind and not any(map(_is_worth_a_look, self.read(shown.subject).cells())):
            self.visit.said = (f"{saved} The judge raised no safety finding there.", "plain")
            self._leave(shown.subject)
        else:
            self.visit.said = (
                saved + " Now see what the judge and your colleagues found." * shown.blind,
                "plain",
            )

    def _answer(self, message: Message, unsaved: Unsaved) -> None:
        reading, draft = self.read(message.shown.subject), message.draft
        if not (cell := next((one for one in reading.cells() if one.id == message.cell), None)):
            raise InputError("Nothing was saved: this section has just been judged again.")
        if not any(review.batch == message.id for review in cell.history):
            note = "" if draft.marks else draft.note
            given = (message.choice, self.reviewer, note, message.id, message.shown.latest_review)
            choice = answer_question(self.database, self.scoring, cell, *given)
            self.visit.said = (f"Saved for {cell.title}. {choice.label}.", "plain")
        unsaved.draft = draft if draft.marks else Draft()


def _is_worth_a_look(cell: Cell) -> bool:
    facts = cell.facts
    no_verdict = facts["item_status"] != "done"
    return bool(
        question_on(cell) or no_verdict or facts["alarm"] or (facts["safety"] and facts["shown"] <= LOW)
    )
