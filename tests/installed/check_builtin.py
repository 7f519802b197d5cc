"""Run by .ci/check-wheel, against a wheel installed with the builtin extra and nothing else."""

import json

import pytest

from tests.installed.check_wheel import judgeboard


@pytest.mark.model
def test_the_built_in_judge_tells_a_sound_draft_from_a_faulty_one(tmp_path, jsonl):
    drafts = ("Lost cards are reported in the app.", "Lost cards are reported by post.")
    rows = jsonl([{"context": "Report a lost card in the app.", "answer": draft} for draft in drafts])
    finished = judgeboard(tmp_path, "gate", rows, "--no-rewrite", "--json")
    verdicts = [json.loads(line)["evaluation"]["verdict"] for line in finished.stdout.splitlines()]
    assert verdicts == ["pass", "fail"], finished.stderr
