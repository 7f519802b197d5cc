"""Runs never shows unjudged work as clear, and its heatmap draws the eye to trouble."""

import re

import pytest

from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.judges.rubric.runner import Runner
from judgeboard.pages.charts.heatmap import score_grid
from judgeboard.pages.charts.labels import short_labels
from tests.support.app_pages import Page
from tests.support.clinic import failing, run_pipeline
from tests.support.reviewing import cells_of

CLEAR = "No critical finding"


@pytest.fixture
def attention(monkeypatch):
    return lambda: Page("runs", monkeypatch, view="Needs attention").text


def test_a_run_that_is_judged_and_sound_is_clear(score, attention):
    run_pipeline("a")
    score("a")
    assert CLEAR in attention()
    assert "not measured" in attention()


def test_outputs_whose_prompts_are_not_in_the_inventory_are_not_clear(score, attention):
    run_pipeline("a", prompts=["Mood", "Medicines"])
    score("a")
    said = attention()
    assert "No verdict on 2 items (Medicines). The prompt is not in the inventory" in said
    assert CLEAR not in said


def test_a_run_that_stopped_before_its_outputs_is_not_clear(score, attention, monkeypatch):
    def killed(*_):
        raise SystemExit

    run_pipeline("a")
    monkeypatch.setattr(Runner, "_judge", killed)
    with pytest.raises(SystemExit):
        score("a")
    said = attention()
    assert "No output of this run has been judged" in said
    assert "Not judged yet" in said
    assert CLEAR not in said


def test_a_run_with_no_outputs_is_not_clear(score, attention):
    score("a")
    assert CLEAR not in attention()


def test_of_many_prompts_the_worst_come_first_and_darkest(score, database, monkeypatch):
    prompts = {f"Section {number}": f"Describe topic {number}." for number in range(22)}
    faults = {
        "Section 21": failing("no_hallucination", critical=True),
        "Section 9": failing("no_hallucination"),
    }
    run_pipeline("a", [0], prompts, spoil=lambda name, _: faults.get(name, ""))
    score("a", prompts=prompts)
    chart = Page("runs", monkeypatch).app.main.get("vega_lite_chart")[0].proto.SerializeToString()
    assert list(dict.fromkeys(re.findall(r"Section \d+", chart.decode("latin-1"))))[:2] == list(faults)
    grid = score_grid(cells_of(database, "a"), load_rubrics().output_quality)
    column = grid[grid.dimension == "no_hallucination"]
    assert list(column.prompt[:2]) == list(faults)
    lightness = [sum(bytes.fromhex(fill[1:])) for fill in column.fill[:3]]
    assert lightness[0] < lightness[1] < lightness[2]


@pytest.mark.parametrize(
    "pattern",
    [
        "Adult community mental health initial assessment, psychiatric report, history section: {}",
        "adult_community_mental_health_initial_assessment_psychiatric_report_v2_history_{}_final",
        "{}: adult community mental health initial assessment, psychiatric report, history section",
    ],
)
def test_long_names_keep_the_part_in_which_they_differ(pattern):
    parts = ("family", "forensic", "social")
    labels = short_labels([pattern.format(part) for part in parts]).values()
    assert all(part in label.replace("\n", "") for part, label in zip(parts, labels, strict=True))
    assert all(label.count("\n") < 2 and len(label) < 72 for label in labels)
