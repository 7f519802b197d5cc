import html
import json
import re
from urllib.parse import parse_qsl

import pytest

from tests.support.app_pages import Page
from tests.support.clinic import MARKER, PROMPTS, failing, run_pipeline


@pytest.fixture
def prompt_changes(score, monkeypatch):
    run_pipeline("a", range(3))
    score("a")
    return lambda: Page("compare", monkeypatch, view="Prompt changes").text


def test_a_regression_links_to_its_evidence(score, monkeypatch):
    for run, words in (("a", ""), ("b", failing("no_hallucination", critical=True))):
        run_pipeline(run, spoil=lambda name, patient, words=words: words * (name == "Mood" and patient == 1))
        score(run)
    page = Page("compare", monkeypatch)
    assert "1 regression found" in page.text
    [query] = re.findall(r'href="runs\?([^"]+)"[^>]*>After', page.markup)
    opened = Page("runs", monkeypatch, **dict(parse_qsl(html.unescape(query))))
    assert any(f"{MARKER}-1" in element.proto.body for element in opened.app.get("html"))


def test_a_wording_that_only_one_output_was_captured_with_is_seen(prompt_changes, score):
    run_pipeline("b", range(2))
    run_pipeline("b", [2], ["Mood"], prompt_text="Describe the patient's temper.")
    score("b")
    text = prompt_changes()
    assert "temper." in text
    assert "A new one wrote 1 of the second run's 3 outputs" in text


def test_a_change_of_capitals_in_a_name_changes_no_prompt(prompt_changes, score):
    run_pipeline("b", range(3))
    score("b", prompts={name.lower(): text for name, text in PROMPTS.items()})
    assert "No prompt's text differs" in prompt_changes()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda entry: entry, "No prompt's text differs"),
        (lambda entry: entry | {"prompt_version": None}, "Cannot tell whether these changed"),
        (
            lambda entry: entry | {"prompt_version": "x", "transcript": "y"},
            "Cannot tell whether these changed",
        ),
    ],
)
def test_an_imported_runs_prompts_are_not_called_changed(prompt_changes, cli, tmp_path, spoil, words):
    document = json.loads(cli("export", "a").out)
    (tmp_path / "b.json").write_text(json.dumps(document | {"scores": list(map(spoil, document["scores"]))}))
    cli("import", tmp_path / "b.json", "--run-id", "b")
    assert words in prompt_changes()
