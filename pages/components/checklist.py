"""A dimension's checks for a person to answer, by mouse or keyboard."""

from collections.abc import Callable

import streamlit as st

from judgeboard.judges.rubric.answers import Answer
from judgeboard.judges.rubric.rubrics import Dimension
from judgeboard.pages.components import safe
from judgeboard.pages.components.markup import strong, text

_CHOICES: dict[Answer, tuple[str, str]] = {
    "failed": ("Failed", "{}"),
    "not_applicable": ("Does not apply", "Shift+{}"),
    "could_not_tell": ("Cannot tell", ""),
}


def checklist(
    dimension: Dimension, key: str, on_skip: Callable[[], None]
) -> tuple[dict[str, Answer], str] | None:
    """The answers and the note, once they are saved. A check that is left alone is met."""
    marked: dict[str, Answer] = st.session_state.setdefault(f"marked-{key}", {})

    def toggle(check_id: str, answer: Answer) -> None:
        if marked.pop(check_id, None) != answer:
            marked[check_id] = answer

    with st.container(horizontal=True):
        save = st.button(
            "Save: the rest are met" if marked else "Save: all are met",
            type="primary",
            shortcut="S",
            key=f"save-{key}",
        )
        st.button("Skip", shortcut="K", on_click=on_skip)
    for number, check in enumerate(dimension.checks, 1):
        with st.container(gap="xxsmall"):
            safe.show(text(check.text + (strong(" (critical)") if check.critical else "")))
            with st.container(horizontal=True, gap="xsmall"):
                for answer, (label, keys) in _CHOICES.items():
                    st.button(
                        "● " * (marked.get(check.id) == answer) + label,
                        key=f"{key}-{check.id}-{answer}",
                        type="primary" if marked.get(check.id) == answer else "secondary",
                        size="small",
                        shortcut=keys.format(number) if keys and number < 10 else None,
                        on_click=toggle,
                        args=(check.id, answer),
                    )
    note = st.text_input("Note (optional)", key=f"note-{key}", placeholder="Esc goes back to the keys")
    if not save:
        return None
    del st.session_state[f"marked-{key}"]
    return {check.id: marked.get(check.id, "met") for check in dimension.checks}, note
