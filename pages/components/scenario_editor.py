"""Editing everything that a scenario gives the gate."""

from dataclasses import replace

import streamlit as st

from judgeboard.pages.components.grounds_view import SPEAKERS
from judgeboard.pages.components.kept import Kept
from judgeboard.storage.payments.grounds import Grounds, Source, Turn
from judgeboard.storage.payments.scenarios import Scenario
from judgeboard.storage.payments.unsaved import Owner


def edited_scenario(typed: Kept, saved: Scenario) -> Scenario:
    """A source or a turn that is emptied is left out."""
    owner = Owner(scenario_id=saved.id)
    left, right = st.columns(2)
    with left:
        history = _history(typed, saved.grounds.history, owner)
        question = typed.area("Question", "question", saved.question, owner, height=68)
        hint = "Leave it empty to have a generator model write one. With no generator, the case is escalated."
        draft = typed.area("Draft", "draft", saved.draft or "", owner, height=200, help=hint)
    with right:
        sources = _sources(typed, saved.grounds.sources, owner)
        hint = "The customer's record and any tool results, as text or JSON."
        record = typed.area(
            "Transaction", "transaction", saved.grounds.transaction, owner, height=128, help=hint
        )
    grounds = Grounds(sources, record, history)
    return replace(saved, question=question, grounds=grounds, draft=draft if draft.strip() else None)


def _count(typed: Kept, kind: str, saved: int) -> int:
    """How many sources or turns to show: those saved, and those that the visitor has added."""
    numbers = (int(field.split(":")[1]) + 1 for field in typed.texts if field.startswith(f"{kind}:"))
    return max([saved, *numbers])


def _sources(typed: Kept, saved: tuple[Source, ...], owner: Owner) -> tuple[Source, ...]:
    sources = []
    for index in range(count := _count(typed, "source", len(saved) or 1)):
        was, field = saved[index] if index < len(saved) else Source(""), f"source:{index}"
        name = f"Source {index + 1}" if index else "Policy"
        words = typed.area(name, f"{field}:text", was.text, owner, of_a_source=True, height=140)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            title = typed.line("Title", f"{field}:title", was.title, owner)
            version = typed.line("Version", f"{field}:version", was.version, owner, width=110)
            hint = "It may decide a verdict, and is never repeated to the customer."
            internal = typed.flag("Internal", f"{field}:internal", was.internal, owner, help=hint)
        sources.append(Source(words, title, version, internal))
    st.button("Add a source", on_click=typed.put, args=({f"source:{count}:added": ""}, owner))
    return tuple(source for source in sources if source.text.strip())


def _history(typed: Kept, saved: tuple[Turn, ...], owner: Owner) -> tuple[Turn, ...]:
    turns: list[Turn] = []
    for index in range(count := _count(typed, "turn", len(saved))):
        reply = bool(turns) and turns[-1].role == "user"
        was = saved[index] if index < len(saved) else Turn("assistant" if reply else "user", "")
        label = f"Earlier turn {index + 1}: {SPEAKERS[was.role].lower()}"
        turns.append(Turn(was.role, typed.area(label, f"turn:{index}:text", was.content, owner, height=68)))
    st.button("Add an earlier turn", on_click=typed.put, args=({f"turn:{count}:added": ""}, owner))
    return tuple(turn for turn in turns if turn.content.strip())
