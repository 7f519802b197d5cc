"""Trying a change to the policies that a suite, or some live traffic, shares."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from judgeboard.judges.gate.policies import Policy
from judgeboard.pages.components import safe
from judgeboard.pages.components.kept import Kept, warn_if_unkept
from judgeboard.pages.components.markup import counted, muted, panel, text, word_diff
from judgeboard.storage.payments.grounds import Source


def tried_sources(typed: Kept, policies: Mapping[str, Policy]) -> dict[Source, Source]:
    """Each saved source that the visitor has changed, with what they changed it to."""
    tried = {}
    for digest, policy in policies.items():
        saved = policy.source
        words = typed.texts.get(f"{digest}:text", saved.text).strip()
        version = typed.texts.get(f"{digest}:version", saved.version).strip()
        if (words, version) != (saved.text.strip(), saved.version):
            tried[saved] = replace(saved, text=words, version=version)
    return tried


def policy_editor(typed: Kept, policies: Mapping[str, Policy], key: str, noun: str) -> None:
    if not policies:
        safe.caption("There is no policy here to change.")
        return
    names = {
        digest: f"{number}. {_name(policy.source)} ({counted(policy.uses, noun)})"
        for number, (digest, policy) in enumerate(policies.items(), 1)
    }
    begun = (index for index, digest in enumerate(policies) if f"{digest}:text" in typed.texts)
    digest = st.selectbox("Shared policy", policies, next(begun, 0), names.__getitem__, key=f"policy-{key}")
    saved, owner = policies[digest].source, policies[digest].owner
    typed.area("Policy text", f"{digest}:text", saved.text, owner, of_a_source=True, height=170)
    if saved.label:
        typed.line("Version", f"{digest}:version", saved.version, owner, width=160)
    warn_if_unkept()


def show_changes(typed: Kept, policies: Mapping[str, Policy], gone: str) -> None:
    """`gone` explains an edit to a policy that is no longer among these."""
    with st.container():
        for saved, source in tried_sources(typed, policies).items():
            version = f"Version {saved.version or 'none'} becomes {source.version or 'none'}."
            changed = word_diff(saved.text, source.text), muted(version * (saved.version != source.version))
            safe.show(panel(saved.label or "Your change", *changed))
        for field, words in typed.texts.items():
            if field.endswith(":text") and field.partition(":")[0] not in policies:
                safe.show(panel("Not being tried", muted(gone), text(words)))
        if typed.texts:
            st.button("Discard my changes", on_click=typed.discard)


def _name(source: Source) -> str:
    return f"{source.label}: " * bool(source.label) + " ".join(source.text[:70].split()) + "…"
