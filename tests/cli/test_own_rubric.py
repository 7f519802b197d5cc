import json

import pytest

from judgeboard.judges.rubric.rubrics import load_rubrics
from tests.support.app_pages import Page
from tests.support.clinic import OWN_RUBRIC, run_pipeline


@pytest.fixture
def ours(tmp_path):
    def write(text=OWN_RUBRIC, name="ours.toml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_it_is_scored_beside_the_shipped_two_in_the_same_call(score, scores_of, server, ours):
    run_pipeline("a", [0], spoil=lambda name, _: "FAIL:consent_noted" * (name == "Mood"))
    finished = score("a", "--rubric", ours(), "--fail-on-critical")
    assert (finished.status, "consent_noted" in finished.out) == (1, True)
    scores = scores_of("a")
    assert len(scores) == 2 * 8 + 2 * 9
    assert sorted(one["score"] for one in scores if one["rubric"] == "service") == [1, 5]
    assert sum(bool(call.tagged("output")) for call in server.calls) == 2


def test_it_can_judge_prompts(score, scores_of, ours):
    score("a", "--rubric", ours(OWN_RUBRIC.replace('"output"', '"prompt"')))
    assert [one["case"] for one in scores_of("a") if one["rubric"] == "service"] == [None, None]


def test_it_reaches_every_view_and_survives_export(cli, score, ours, tmp_path, monkeypatch):
    for run, words in (("a", ""), ("b", "FAIL:consent_noted")):
        run_pipeline(run, spoil=lambda *_, words=words: words)
        score(run, "--rubric", ours())
    assert {one["rubric"] for one in cli("compare", "a", "b", "--json").lines[0]["regressions"]} == {
        "service"
    }
    assert "Service rules" in cli("export", "b", "--format", "html", "-o", "-").out
    assert "Service rules" in Page("runs", monkeypatch).text
    assert "Service rules" in Page("compare", monkeypatch, view="Differences").text
    assert "2 runs" in Page("compare", monkeypatch, view="Trend", trend="service.consent").text
    cli("export", "b", "-o", tmp_path / "b.json")
    assert cli("import", tmp_path / "b.json", "--run-id", "copy").status == 0
    copied = json.loads(cli("export", "copy").out)["scores"]
    assert [one["critical"] for one in copied if one["rubric"] == "service"] == [True] * 4


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('judges = "output"\n', "", 'needs judges = "output"'),
        ('"consent"', '"privacy"', "the id privacy is used twice"),
        ('"consent_noted"', '"no_names"', "the id no_names is used twice"),
        ('"consent"', '"no_duplication"', "kept for the pass"),
        ("[[dimensions]]", "[[dimensions", "cannot be read as a rubric"),
    ],
)
def test_a_rubric_that_would_clash_is_refused(score, ours, old, new, words):
    finished = score("a", "--rubric", ours(OWN_RUBRIC.replace(old, new)))
    assert (finished.status, words in finished.err) == (2, True)


def test_the_order_of_the_files_makes_no_new_scoring(ours):
    files = [ours(), ours(OWN_RUBRIC.replace("service", "ward").replace("consent", "leave"), "ward.toml")]
    assert load_rubrics(files).digest == load_rubrics(files[::-1]).digest != load_rubrics().digest
