"""Mounting the reader, and the messages that come back from it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import streamlit as st
from markupsafe import Markup
from pydantic import BaseModel

from judgeboard.judges.review.marks import Draft
from judgeboard.judges.review.reading import Cell, Reading
from judgeboard.judges.rubric.rubrics import Check, Dimension
from judgeboard.pages.components.evidence import check_name
from judgeboard.pages.components.markup import box, folded, muted, strong, tag
from judgeboard.pages.components.reader.panes import Panes, button

_KEY = "reader"
_FOLDER = Path(__file__).parent
_mount = st.components.v2.component(
    "judgeboard_reader",
    css=(_FOLDER / "reader.css").read_text(encoding="utf-8"),
    js="\n".join(
        (_FOLDER / name).read_text(encoding="utf-8") for name in ("picker.js", "cursor.js", "reader.js")
    ),
    isolate_styles=False,
)


class Shown(BaseModel):
    """What was on the screen. The browser sends it back, so a message is about what the reviewer really saw."""

    scoring: int
    reviewer: str
    queue: str | None
    subject: str
    blind: bool
    contents: str
    latest_review: str


class Message(BaseModel):
    """It holds the whole draft, so that acting on it twice, or only on the last of several, does no harm."""

    id: str
    do: Literal["keep", "save", "answer", "next"]
    shown: Shown
    draft: Draft
    cell: str = ""
    choice: str = ""


def latest_message() -> Message | None:
    sent = st.session_state.get(_KEY, {}).get("message")
    return Message.model_validate(sent) if sent else None


def show_reader(
    reading: Reading, shown: Shown, draft: Draft, asked: Callable[[Cell], bool] | None, handled: str
) -> None:
    """`handled` is the id of the last message that was acted on. Until it is the browser's, the keys wait."""
    data = {
        "html": str(_page(reading, shown, asked)),
        "checks": _checks(reading, asked),
        "shown": shown.model_dump(),
        "draft": draft.model_dump(),
        "handled": handled,
    }
    _mount(key=_KEY, data=data, on_message_change=lambda: None)


def _page(reading: Reading, shown: Shown, asked: Callable[[Cell], bool] | None) -> Markup:
    first, panes = reading.sections[0], Panes(reading, asked)
    own_id = next((one.texts.case_id for one in reading.sections if one.texts.case_id), None)
    title = "Prompt" if first.is_prompt else f"Case {reading.subject}"
    actions = []
    if shown.reviewer and reading.readable:
        note = tag("input", "note", aria_label="Note", placeholder="Note (T, then Esc)", maxlength=2000)
        actions = [note, button("Mark", "mark", "M"), button("Save", "save", "S")]
    if shown.queue is not None:
        actions.append(button("Skip", "skip", "K") if asked else button("Next", "next", "N"))
    report = tag("div", "pane", _confirmed(reading) if asked else None, panes.report(), data_pane="report")
    transcript = None if first.is_prompt else tag("div", "pane", panes.transcript(), data_pane="transcript")
    return Markup().join(
        [
            box("bar", box("title", strong(title), f" · {own_id}" if own_id else None), *actions),
            box("panes", transcript, report),
            tag("div", "hint muted", role="status"),
        ]
    )


def _confirmed(reading: Reading) -> Markup | None:
    dimensions = {cell.dimension.id: cell.dimension for cell in reading.cells() if cell.always_checked}
    checks = (
        muted(strong(f"{check_name(check.id)}. ") + check.text)
        for dimension in dimensions.values()
        for check in dimension.checks
    )
    titles = ", ".join(dimension.title.lower() for dimension in dimensions.values())
    return (
        box("section", folded(f"Check each section for: {titles}", box("stack", *checks))) if titles else None
    )


def _checks(reading: Reading, asked: Callable[[Cell], bool] | None) -> list[dict[str, Any]]:
    """What a statement can be marked as: critical faults first, then the rest in the rubric's order."""
    cells = [
        cell for cell in reading.cells() if not reading.sections[0].is_prompt or not asked or asked(cell)
    ]
    dimensions = {cell.dimension.id: cell.dimension for cell in cells}.values()
    listed = [_check(dimension, check) for dimension in dimensions for check in dimension.checks]
    return sorted(listed, key=lambda check: not check["critical"])


def _check(dimension: Dimension, check: Check) -> dict[str, Any]:
    about = check.model_dump(include={"id", "text", "critical", "whole_report", "needs_transcript"})
    return about | {"name": check_name(check.id), "dimension": dimension.title}
