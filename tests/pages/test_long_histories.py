"""Charts of many runs and many days."""

import math

import pytest
from playwright.sync_api import expect

from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.judges.rubric.scores_file import Entry
from judgeboard.pages.charts.traffic import daily_rates, rates
from judgeboard.storage.clinical.imports import import_run
from judgeboard.storage.clinical.scorings import trend
from tests.support.clinic import run_pipeline
from tests.support.screens import choose, sees, visit


def add_run(database, name, dimension="no_hallucination"):
    rubrics = load_rubrics()
    entry = Entry(
        rubric="output_quality", prompt_name="Mood", case="c1", dimension=dimension, status="scored", score=4
    )
    rubric = (rubrics.digest, rubrics.model_dump_json())
    import_run(database, name, ("theirs", "1"), rubric, [entry.model_dump()], sample=False)


def test_the_latest_runs_are_counted_once_each_and_only_with_the_dimension(database, score):
    for name in "ab":
        add_run(database, name)
    run_pipeline("c", range(1))
    for judge in ("ollama:m", "ollama:n"):
        score("c", judge=judge)
    add_run(database, "d", "privacy")
    whole = trend(database, "output_quality", "no_hallucination", sample=False)
    assert [(row["run"], row["judge"]) for row in whole[1:]] == [("b", "theirs"), ("c", "ollama:n")]
    assert trend(database, "output_quality", "no_hallucination", sample=False, latest=2) == whole[1:]


@pytest.mark.browser
def test_the_trend_opens_on_recent_runs_and_offers_all(page, console, database):
    for number in range(32):
        add_run(database, f"night-{number}")
    visit(page, f"{console}/compare?view=Trend")
    sees(page, "30 runs")
    expect(page.locator('.mark-symbol path[aria-label*="night-31;"]')).to_have_count(2)
    choose(page, "Runs", "All")
    visit(page, page.url)
    sees(page, "32 runs")


def test_a_day_with_an_unpriced_request_has_no_cost():
    usual = {"requests": 3, "milliseconds": 3000, "slowest": 1500, "unpriced": 0, "cost": 0.25}
    totals = [
        usual | {"day": "2", "outcome": "delivered"},
        usual | {"day": "1", "outcome": "rewritten", "unpriced": 1},
        usual | {"day": "2", "outcome": "escalated", "requests": 1, "slowest": 3000},
    ]
    first, second = daily_rates(totals).to_dict("records")
    assert list(second.values()) == ["2", 4, 0, 0.25, 1.5, 3, 1250]
    assert math.isnan(first["cost"])
    assert math.isnan(rates(totals)["cost"])
