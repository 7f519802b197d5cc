"""Uploads."""

import streamlit as st

from judgeboard.judges.rubric.rubrics import Rubrics, load_rubrics
from judgeboard.storage.uploads import UserFile

TABLES = ("csv", "tsv", "txt", "xlsx", "jsonl", "json")


def uploaded(label: str, hint: str, kinds: tuple[str, ...] = TABLES) -> UserFile | None:
    file = st.file_uploader(label, kinds, help=hint)
    return UserFile(file.name, file.getvalue()) if file else None


def uploaded_rubrics() -> Rubrics:
    hint = "A rubric of your own is scored beside the two shipped ones. An edited copy of one replaces it."
    files = st.file_uploader("Rubrics (optional)", "toml", accept_multiple_files=True, help=hint)
    return load_rubrics(UserFile(file.name, file.getvalue()) for file in files)
