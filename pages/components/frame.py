"""What every screen starts with: the guards, the navigation and the sidebar."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from judgeboard.judges.samples import offer_samples
from judgeboard.pages.components import access, safe
from judgeboard.pages.components.markup import box, strong, stylesheet
from judgeboard.pages.components.sidebar import judge_chooser, warm_up
from judgeboard.storage.database import Database, open_database


class Screen(NamedTuple):
    title: str
    half: str | None


SCREENS = {
    "scenarios": Screen("Scenarios", "payments"),
    "replay": Screen("Replay", "payments"),
    "inbox": Screen("Inbox", "payments"),
    "audit": Screen("Audit", "payments"),
    "runs": Screen("Runs", "clinical"),
    "patient": Screen("Patient", "clinical"),
    "compare": Screen("Compare", "clinical"),
    "spot_check": Screen("Spot-check", "clinical"),
    "try_prompt": Screen("Try a prompt", "clinical"),
    "new_run": Screen("New run", "clinical"),
    "judges": Screen("Judges", None),
}
_SCRIPT = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
_SECTIONS = {"payments": "Support answers", "clinical": "Clinical reports", None: "Accuracy"}


def first_screen() -> str:
    return next((f"pages/{name}.py" for name, screen in SCREENS.items() if access.serves(screen.half)))


def frame(name: str, draw: Callable[[Database], None]) -> None:
    screen = SCREENS[name]
    st.set_page_config(f"{screen.title} · Judgeboard", "⚖️", "wide", initial_sidebar_state=240)
    st.html(str(stylesheet()))
    st.html(f'<div class="jb-script"></div><script>{_SCRIPT}</script>', unsafe_allow_javascript=True)
    access.harden_streamlit()
    asked = st.context.headers
    if not access.listens_on_loopback() or not access.is_local_request(
        asked.get("Host", "localhost"), asked.get("Origin")
    ):
        st.error(
            "Judgeboard has no login, so it shows nothing except on 127.0.0.1. Start it with `judgeboard serve`."
        )
        return
    with st.sidebar:
        _navigation()
    if not access.serves(screen.half):
        st.warning("This page is not served here.")
        return
    with safe.explained():
        database = open_database()
        offer_samples(database)
        with st.sidebar:
            judge_chooser()
        st.subheader(screen.title, anchor=False)
        with st.container():
            if said := st.session_state.pop("said", None):
                safe.notice(*said)
        draw(database)
        if screen.half == "payments":
            warm_up()


def _navigation() -> None:
    safe.show(strong("⚖️ Judgeboard"))
    for half, section in _SECTIONS.items():
        if access.serves(half):
            with st.container(gap="xsmall"):
                safe.show(box("label", section))
                for name, screen in SCREENS.items():
                    if screen.half == half:
                        st.page_link(f"pages/{name}.py", label=screen.title)
