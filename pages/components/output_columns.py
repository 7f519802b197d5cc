"""Choosing which column of an uploaded table of outputs is which."""

import hashlib

import streamlit as st

from judgeboard.judges.plurals import counted
from judgeboard.pages.components import safe
from judgeboard.pages.components.markup import strong, table
from judgeboard.storage.clinical.inputs import Capture
from judgeboard.storage.clinical.output_tables import guess_columns, outputs_from
from judgeboard.storage.errors import InputError
from judgeboard.storage.tables import Table, read_table
from judgeboard.storage.uploads import UserFile
from judgeboard.storage.workbooks import sheets_of

_FIELDS = {
    "output": "Output",
    "transcript": "Transcript",
    "prompt_name": "Prompt name",
    "prompt_text": "Prompt text",
    "case_id": "Case id",
}
_NONE = "(none)"


class _Upload:
    """Kept for this visitor only, so that choosing a column does not read the file again."""

    def __init__(self, file: UserFile) -> None:
        self.file, self.key = file, hashlib.sha256(file.content).hexdigest()[:16]
        self.sheets = (
            [sheet.title for sheet in sheets_of(file)] if file.content.startswith(b"PK\x03\x04") else []
        )
        self._tables: dict[str | None, Table] = {}

    def table(self, sheet: str | None) -> Table:
        if sheet not in self._tables:
            self._tables[sheet] = read_table(self.file, sheet=sheet)
        return self._tables[sheet]


def choose_outputs(file: UserFile) -> list[Capture]:
    """The captures bear a stand-in for their run id."""
    if "outputs_upload" not in st.session_state or st.session_state.outputs_upload.file != file:
        st.session_state.outputs_upload = _Upload(file)
    upload: _Upload = st.session_state.outputs_upload
    sheet = None
    if len(upload.sheets) > 1:
        every = "Every sheet with the same columns"
        sheet = st.selectbox("Sheet", upload.sheets, index=None, placeholder=every, key=f"sheet-{upload.key}")
    rows = upload.table(sheet)
    guessed, options, columns = guess_columns(rows), [_NONE, *rows.headings], {}
    for place, (field, label) in zip(st.columns(len(_FIELDS)), _FIELDS.items(), strict=True):
        index, key = options.index(guessed[field] or _NONE), f"{field}-{upload.key}-{sheet}"
        chosen = place.selectbox(f"{label} column", options, index, key=key)
        columns[field] = None if chosen == _NONE else chosen
    prompt_name = (
        None if columns["prompt_name"] else st.text_input("The prompt's name, for every row").strip()
    )
    if not columns["output"]:
        raise InputError("Choose the column that holds the output.")
    outputs = outputs_from(rows, columns, "preview", prompt_name)
    first = ([(getattr(capture, field) or "")[:100] for field in _FIELDS] for capture in outputs.captures[:3])
    safe.show(
        strong(f"{counted(len(outputs.captures), 'output')}. The first rows:"),
        table(list(_FIELDS.values()), first),
    )
    if outputs.notes:
        safe.notice("\n".join(outputs.notes), "warn")
    return outputs.captures
