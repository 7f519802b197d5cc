"""Fields whose text outlives a change of page, a reload and a restart, until it is saved or discarded."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from judgeboard.pages.components import safe, sidebar
from judgeboard.storage.chain import new_id
from judgeboard.storage.database import Database
from judgeboard.storage.errors import JudgeboardError
from judgeboard.storage.payments.unsaved import NOBODY, Owner, forget_texts, keep_texts, kept_texts

_SCRIPT = Path(__file__).with_name("kept.js").read_text(encoding="utf-8")
_COOKIE = "judgeboard_visitor"
_YEAR = 365 * 24 * 3600


def visitor() -> str:
    """A random id for this browser. It tells whose unsaved text is whose, and grants nothing."""
    if "visitor" not in st.session_state:
        sent = str(st.context.cookies.get(_COOKIE, ""))
        st.session_state.visitor = sent if re.fullmatch("[0-9a-f]{16}", sent) else new_id()
    return str(st.session_state.visitor)


def start_keeping() -> None:
    """Once on each page that has kept fields."""
    cookie = f'document.cookie = "{_COOKIE}={visitor()}; path=/; max-age={_YEAR}; samesite=strict";'
    st.html(f'<div class="jb-script"></div><script>{cookie}{_SCRIPT}</script>', unsafe_allow_javascript=True)


def your_name(database: Database) -> str:
    """The name that this browser last gave on a support page."""
    kept = Kept(database, "visitor")
    name = sidebar.your_name(kept.texts.get("name", ""))
    if name != kept.texts.get("name", ""):
        kept.put({"name": name})
    return name


class Kept:
    """The visitor's edits to one subject. A field that they have not touched follows the saved value."""

    def __init__(self, database: Database, subject: str) -> None:
        self._database, self._subject = database, subject
        sessions = st.session_state.setdefault("kept", {})
        if subject not in sessions:
            sessions[subject] = kept_texts(database, subject, visitor())
        self.texts: dict[str, str] = sessions[subject]

    def area(
        self,
        label: str,
        field: str,
        saved: str,
        owner: Owner = NOBODY,
        *,
        of_a_source: bool = False,
        **options: Any,
    ) -> str:
        st.text_area(label, **self._widget(field, saved, owner, of_a_source), **options)
        return self.texts.get(field, saved)

    def line(self, label: str, field: str, saved: str, owner: Owner = NOBODY, **options: Any) -> str:
        st.text_input(label, **self._widget(field, saved, owner), live=True, **options)
        return self.texts.get(field, saved)

    def flag(self, label: str, field: str, saved: bool, owner: Owner = NOBODY, **options: Any) -> bool:
        return st.checkbox(label, **self._widget(field, saved, owner), **options)

    def _widget(
        self, field: str, saved: str | bool, owner: Owner, of_a_source: bool = False
    ) -> dict[str, Any]:
        key = "kept-" + hashlib.sha256(f"{self._subject}\0{field}".encode()).hexdigest()[:16]
        value = self.texts.get(field, saved)
        if isinstance(saved, bool):
            value = str(value) == "True"
        if st.session_state.get(key, value) != value:
            # Streamlit takes a value either through its state or as an argument, and not both ways at once.
            st.session_state[key], value = value, type(value)()
        return {
            "value": value,
            "key": key,
            "on_change": self._typed,
            "args": (key, field, saved, owner, of_a_source),
        }

    def _typed(self, key: str, field: str, saved: str | bool, owner: Owner, of_a_source: bool) -> None:
        if st.session_state[key] == saved:
            self.discard(field)
        else:
            self.put({field: str(st.session_state[key])}, owner, of_a_source=of_a_source)

    def put(self, texts: Mapping[str, str], owner: Owner = NOBODY, *, of_a_source: bool = False) -> None:
        self.texts.update(texts)
        person = st.session_state.get("person", "").strip()
        try:
            keep_texts(
                self._database, self._subject, visitor(), texts, owner, person, of_a_source=of_a_source
            )
        except JudgeboardError as error:
            st.session_state.unkept = f"Your text is still here, but would not survive a reload. {error}"

    def discard(self, *fields: str) -> None:
        """All fields, unless some are named."""
        for field in fields or list(self.texts):
            self.texts.pop(field, None)
        try:
            forget_texts(self._database, self._subject, visitor(), *fields)
        except JudgeboardError as error:
            st.session_state.unkept = f"Your earlier text may come back after a reload. {error}"


def warn_if_unkept() -> None:
    with st.container():
        if fault := st.session_state.pop("unkept", None):
            safe.notice(fault, "bad")
