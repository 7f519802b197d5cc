"""Agreement for each rubric dimension: the judge against people, and people against each other."""

import streamlit as st

from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.judges.rubric.spot_check import blind_opinions
from judgeboard.judges.stats.agreement import FEWEST_PAIRS, Agreement, agreement, pairs_by_dimension
from judgeboard.pages.components import safe
from judgeboard.pages.components.markup import muted, strong, table
from judgeboard.storage.clinical.reviews import standing_reviews
from judgeboard.storage.database import Database

_PEOPLE = "People against each other"
_SAMPLES = {
    "Random sample": (True, "A fair picture of the cells that nothing singled out."),
    "Targeted queue": (
        False,
        "Picked for being risky, or marked by a reviewer, so not typical of the whole.",
    ),
}


def show_agreement(database: Database) -> None:
    sample = st.toggle("Show reviews of the fictional samples instead")
    opinions = blind_opinions(standing_reviews(database, sample=sample))
    if not opinions:
        safe.notice(
            "Nobody has spot-checked a run yet. Decisions made on the Spot-check page are compared here."
        )
        return
    judges = sorted({review.judge for reviews in opinions for review in reviews})
    chosen = st.selectbox(
        "Compare", [*judges, _PEOPLE], format_func=lambda name: name + " against people" * (name != _PEOPLE)
    )
    titles = load_rubrics().titles()
    people = chosen == _PEOPLE
    matrices: dict[str, list[list[int]]] = {}
    for title, (random, caveat) in _SAMPLES.items():
        pairs = pairs_by_dimension(opinions, None if people else chosen, random=random)
        found = {titles.get(dimension, dimension): agreement(scores) for dimension, scores in pairs.items()}
        headings = ["Dimension", "Reviews", "Weighted kappa (95%)", "Bias", "False 5s"]
        listed = (
            table(headings, ([name, *_figures(one)] for name, one in found.items()))
            if found
            else muted("No reviews yet.")
        )
        safe.show(strong(title), muted(caveat), listed)
        matrices |= {f"{name} ({title.lower()})": one.confusion for name, one in found.items()}
    first, second = ("First person", "second person") if people else ("Judge", "person")
    safe.caption(
        f"Kappa is 1 for full agreement and 0 for chance. Bias is how much higher the {first.lower()} scores. "
        "A false 5 is a 5 that any reviewer scored lower. Only blind decisions count."
    )
    if matrices:
        confusion = matrices[st.selectbox("Confusion matrix", matrices)]
        headings = ["", *(f"{second.capitalize()} {score}" for score in range(1, 6))]
        safe.show(table(headings, ([f"{first} {score}", *row] for score, row in enumerate(confusion, 1))))


def _figures(found: Agreement) -> list[object]:
    kappa = f"Too few reviews (under {FEWEST_PAIRS})" if found.too_few else found.kappa.show()
    fives = (
        f"{found.false_fives} of {found.fives} ({found.false_fives / found.fives:.0%})"
        if found.fives
        else "no 5s"
    )
    return [found.pairs, kappa, f"{found.bias:+.2f}", fives]
