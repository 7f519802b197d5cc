"""Choosing and testing the judge, and saying who you are."""

from concurrent.futures import Future, wait
from contextlib import suppress

import streamlit as st

from judgeboard.judges import specs
from judgeboard.judges.deadline import in_background
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.writers import EXTRACTIVE
from judgeboard.judges.probe import Probe, probe
from judgeboard.judges.providers.model import PROVIDERS
from judgeboard.pages.components import safe
from judgeboard.storage.errors import JudgeboardError
from judgeboard.storage.limits import MAX_NAME_CHARACTERS

_WITHOUT_A_MODEL = f"{EXTRACTIVE} corrects a figure in place or drops a whole sentence, and writes no draft."


@st.cache_data(ttl=30, show_spinner=False)
def _ollama_judges() -> tuple[list[str], str]:
    from judgeboard.judges.providers.ollama import local_models

    try:
        models = local_models()
    except JudgeboardError as error:
        down = isinstance(error, JudgeError) and error.cause == Cause.UNREACHABLE
        return [], "Ollama is not running." if down else str(error)
    return [f"ollama:{model}" for model in models], f"Local Ollama models: {', '.join(models) or 'none'}."


def _offered() -> list[str]:
    configured = [*specs.members(specs.judge_name()), specs.writer_name(None, specs.BUILTIN)]
    names = [*configured, specs.BUILTIN, *specs.trained_judges(), *_ollama_judges()[0], specs.DEFAULT_BEDROCK]
    return [name for name in dict.fromkeys(names) if name != EXTRACTIVE]


def offered_models() -> list[str]:
    """The language models to choose from."""
    return [name for name in _offered() if name.partition(":")[0] in PROVIDERS]


def judge_chooser() -> None:
    """The choice is in the address, so that a reload keeps it."""
    default = specs.judge_name()
    # Above the list, which grows with each pick and would move the button from under the pointer.
    st.button("Test judge", width="stretch", on_click=_start_test)
    chosen = st.multiselect(
        "Judge",
        _offered(),
        default=specs.members(default),
        key="judges",
        help="Choose several for a jury, or type one, such as openai-compat:MODEL.",
        accept_new_options=True,
        bind="query-params",
        persist_state="session",
    )
    if len(chosen) > 1:
        st.toggle(
            "A majority is enough",
            default.startswith("majority:"),
            key="majority",
            bind="query-params",
            persist_state="session",
        )
    with safe.explained():
        _show_test(chosen_judge())
    safe.caption(_ollama_judges()[1])


def _start_test() -> None:
    if judge := judge_if_chosen():
        st.session_state.judge_test = judge, in_background(lambda: probe(judge))
        wait([st.session_state.judge_test[1]], timeout=2)


def _show_test(judge: str) -> None:
    tested, trial = st.session_state.get("judge_test", (None, None))
    if tested != judge:
        return
    if trial.done():
        found = trial.result()
        safe.notice(found.message, "good" if found.sane else "warn" if found.reachable else "bad")
    else:
        _await_test(trial)


@st.fragment(run_every=1)
def _await_test(trial: Future[Probe]) -> None:
    if trial.done():
        st.rerun()
    safe.notice("Asking the judge… You can go on working.")


def chosen_judge() -> str:
    """For starting work. While a page is being drawn, use `judge_if_chosen`."""
    if not (chosen := st.session_state.get("judges")):
        raise JudgeboardError("Choose a judge in the sidebar.")
    return specs.judge_name(specs.jury_name(chosen, majority=st.session_state.get("majority", False)))


def judge_if_chosen() -> str | None:
    """None between one judge and the next. An error then would end the page, and discard what is typed in it."""
    with suppress(JudgeboardError):
        return chosen_judge()
    return None


def generator_chooser() -> str | None:
    """None leaves it to the default, which follows the judge."""
    judge = judge_if_chosen()
    return st.selectbox(
        "Generator",
        [EXTRACTIVE, *offered_models()],
        index=None,
        placeholder=f"Default: {specs.writer_name(None, judge)}" if judge else "Default",
        help=f"The model that drafts and rewrites. {_WITHOUT_A_MODEL}",
        key="generator",
        accept_new_options=True,
        bind="query-params",
        persist_state="session",
    )


def your_name(last_given: str = "") -> str:
    """Self-declared: the console has no login."""
    name = st.text_input(
        "Your name",
        last_given,
        key="person",
        max_chars=MAX_NAME_CHARACTERS,
        persist_state="session",
        width=220,
    )
    return name.strip()


@st.cache_resource(show_spinner=False)
def _loading(name: str) -> Future[None]:
    return in_background(lambda: specs.gate_judge(name).prepare())


def warm_up() -> None:
    """Call it once the page is drawn, so that the model loads while the visitor reads."""
    for name in filter(specs.is_builtin, st.session_state.get("judges", ())):
        _loading(name)
