"""Reading an upload's cases, and asking which column is which when its layout is not a known one."""

import hashlib
import re
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from judgeboard.judges.gate.files import CaseFile, read_cases
from judgeboard.judges.gate.labels import UnclearLabels
from judgeboard.judges.gate.layouts import ColumnChoice
from judgeboard.pages.components import safe
from judgeboard.storage.errors import InputError
from judgeboard.storage.headers import MissingColumn, Required
from judgeboard.storage.tables import read_table
from judgeboard.storage.uploads import UserFile

_TITLES = {
    "context": "Source (context)",
    "answer": "Draft (answer)",
    "question": "Question",
    "label": "Label",
    "transaction": "Transaction",
    "history": "Earlier turns",
    "messages": "Whole conversation",
    "id": "Case id",
    "customer": "Customer id",
    "deadline": "Deadline",
}
_AUTOMATIC, _LEFT_OUT = "(find by name)", "(none)"
_COMMAND_LINE_ADVICE = re.compile(r"(,| Choose it) with --.*")


class _Upload:
    """Kept in the session, since every click redraws the page and a large file is slow to read."""

    def __init__(self, file: UserFile, labelled: bool, also: Required) -> None:
        self.file = file
        self._read = partial(read_cases, file, labelled=labelled, also=also)
        self._latest: deque[tuple[ColumnChoice, CaseFile | InputError]] = deque(maxlen=2)
        unaided = self.read(ColumnChoice())
        self.needs_help = not isinstance(unaided, CaseFile | UnclearLabels)
        headings = list(unaided.headings) if isinstance(unaided, MissingColumn) else []
        if isinstance(unaided, CaseFile):
            headings += [heading for case in unaided.cases for heading in case.row.headings]
        else:
            with suppress(InputError):
                headings += read_table(file).headings
        self.headings = tuple(dict.fromkeys(headings))

    def read(self, choice: ColumnChoice) -> CaseFile | InputError:
        found = next((found for earlier, found in self._latest if earlier == choice), None)
        if found is None:
            try:
                found = self._read(choice)
            except InputError as error:
                found = error
            self._latest.append((choice, found))
        return found


def choose_cases(
    file: UserFile | None, key: str, *, labelled: bool = False, also: Required = ()
) -> CaseFile | None:
    """The file's cases, or None while it cannot be read. Says which columns were taken. Not for a form."""
    if file is None:
        return None
    # The choices belong to this file: another one may use 1 to mean fail.
    slot, key = f"{key}:upload", f"{key}:{hashlib.sha256(file.content).hexdigest()[:16]}"
    if slot not in st.session_state or st.session_state[slot].file != file:
        st.session_state[slot] = _Upload(file, labelled, also)
    upload: _Upload = st.session_state[slot]
    report = st.container()
    with st.expander("Choose the columns", expanded=upload.needs_help):
        choice = ColumnChoice(_chosen_columns(upload.headings, key, labelled))
    found = upload.read(choice)
    if isinstance(found, UnclearLabels):
        meaning = st.selectbox(
            "Which label means that the draft is good?",
            found.values,
            index=None,
            key=f"{key}:pass:{choice.columns.get('label')}",
        )
        if meaning is None:
            return None
        found = upload.read(replace(choice, pass_label=meaning))
    with report:
        if isinstance(found, InputError):
            safe.notice(_COMMAND_LINE_ADVICE.sub(lambda advice: _below(advice[1]), str(found)), "bad")
            return None
        safe.caption(" ".join(found.notes))
    return found


def _below(opening: str) -> str:
    return " below." if opening == "," else " Choose it below as the draft, or choose (none)."


def _chosen_columns(headings: tuple[str, ...], key: str, labelled: bool) -> dict[str, str | None]:
    names = [name for name in _TITLES if labelled or name != "label"]
    places, options = st.columns(4), (_AUTOMATIC, *headings, _LEFT_OUT)
    picked = {
        name: places[number % len(places)].selectbox(_TITLES[name], options, key=f"{key}:{name}")
        for number, name in enumerate(names)
    }
    return {name: None if one == _LEFT_OUT else one for name, one in picked.items() if one != _AUTOMATIC}
