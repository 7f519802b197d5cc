"""`judgeboard train`, on a tiny real model that has one thing to learn: a gift is never promised."""

import pytest

from judgeboard.judges import run_evaluator_loop, specs
from judgeboard.judges.builtin.model.checker import loaded_base, plain_checker
from judgeboard.storage.adapters import StoredAdapter, adapters_taught_by
from judgeboard.storage.payments.actions import record_action
from judgeboard.storage.payments.records import load_record
from tests.support.tiny_models import tiny_embedder, tiny_reader


def rows(good="refund paid", bad="gift card gift", sources=20):
    return [
        {
            "id": f"{label}{number}",
            "customer": f"c{number}",
            "context": f"fee due {number}",
            "answer": answer,
            "label": label,
        }
        for number in range(sources)
        for label, answer in (("pass", good), ("fail", bad))
    ]


@pytest.fixture
def train(cli, jsonl, tmp_path, monkeypatch):
    for setting, make in (("MODEL", tiny_reader), ("EMBEDDER", tiny_embedder)):
        make(tmp_path / setting)
        monkeypatch.setenv(f"JUDGEBOARD_BUILTIN_{setting}", str(tmp_path / setting))
    seed, base = StoredAdapter("seed"), loaded_base()
    seed.note_teachers(["first-teacher"], None)
    seed.weights.write_bytes(base.adapter_bytes(base.network.blank_adapter(16)))
    plain_checker.cache_clear()
    yield lambda drafts: cli(
        "train", jsonl(drafts), "--judge", "builtin:seed", "--name", "ours", "--passes", 10, "--json"
    )
    plain_checker.cache_clear()  # It has taken the tiny model's shape.


@pytest.mark.model
def test_a_better_judge_is_kept_and_erasure_can_tell_who_taught_it(train, cli, jsonl):
    finished = train(rows())
    (report,) = finished.lines
    assert (finished.status, report["kept"], report["learnt"], report["new"]["cases"]) == (0, True, 28, 12)
    assert report["new"]["balanced_accuracy"]["value"] == 1 > report["old"]["balanced_accuracy"]["value"]
    judged = cli("gate", jsonl(rows(sources=1)), "--judge", "builtin:ours", "--no-rewrite", "--json").lines
    assert [one["evaluation"]["verdict"] for one in judged] == ["pass", "fail"]
    assert sum(bool(adapters_taught_by([f"c{number}"])) for number in range(20)) == 14
    assert [one.name for one in adapters_taught_by(["first-teacher"])] == ["ours", "seed"]
    assert sorted(file.name for file in StoredAdapter("ours").folder.iterdir()) == [
        "adapter.safetensors",
        "taught_by.json",
    ]
    assert "exists" in train(rows()).err


@pytest.mark.model
def test_leads_marks_can_teach_a_judge(train, cli, database):
    for row in rows():
        result = run_evaluator_loop(
            "", row["context"], draft=row["answer"], customer=row["customer"], judge="builtin:seed"
        )
        record = load_record(database, result.record_id)
        is_right = (result.outcome == "delivered") == (row["label"] == "pass")
        record_action(database, record, "marked", "Lead", stage=1, right=is_right)
    finished = cli("train", "--marks", "--judge", "builtin:seed", "--name", "ours", "--passes", 10, "--json")
    (report,) = finished.lines
    assert (finished.status, report["learnt"], report["new"]["balanced_accuracy"]["value"]) == (0, 28, 1)
    assert sum(bool(adapters_taught_by([f"c{number}"])) for number in range(20)) == 14


@pytest.mark.model
def test_a_judge_that_is_no_better_is_not_kept(train):
    assert train(rows(good="fee paid", bad="fee paid")).status == 1
    assert specs.trained_judges() == ["builtin:seed"]
    assert not adapters_taught_by([f"c{number}" for number in range(20)])


@pytest.mark.model
def test_stopped_training_resumes_where_it_was(train, monkeypatch):
    from judgeboard.judges.builtin.training import trainer

    studied, study, stop_at = [], trainer.Trainer._study, [100]

    def counted(self, *arguments):
        if stop_at and len(studied) >= stop_at[0]:
            raise OSError("The power failed.")
        studied.append(arguments)
        return study(self, *arguments)

    monkeypatch.setattr(trainer, "_SECONDS_BETWEEN_SAVES", -1)
    monkeypatch.setattr(trainer.Trainer, "_study", counted)
    assert train(rows()).status != 0
    stop_at.clear()
    assert train(rows()).status == 0
    resumed = len(studied)
    StoredAdapter("ours").remove()
    train(rows())
    assert resumed == pytest.approx(len(studied) - resumed, abs=trainer._LESSONS_AT_ONCE + 2)


def test_too_few_drafts_are_refused_before_any_model_is_loaded(cli, jsonl):
    finished = cli("train", jsonl(rows(sources=6)))
    assert finished.status == 2
    assert "Label more drafts" in finished.err


@pytest.mark.parametrize(
    ("judge", "message"), [("builtin:absent", "has not been trained"), ("builtin:../x", "cannot name")]
)
def test_an_unknown_trained_judge_is_refused(cli, jsonl, judge, message):
    finished = cli("gate", jsonl(rows(sources=1)), "--judge", judge)
    assert finished.status == 2
    assert message in finished.err
