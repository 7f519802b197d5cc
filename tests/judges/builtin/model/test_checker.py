import os
import subprocess
import sys

import pytest

from judgeboard.judges.builtin.model import extra
from judgeboard.judges.builtin.model.checker import (
    SHIPPED_ADAPTER,
    TrainedChecker,
    loaded_base,
    shipped_checker,
)
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError
from tests.support.tiny_models import tiny_embedder, tiny_reader

PAIRS = [("fee due paid due " * 80, "fee paid"), ("fee", "due"), ("paid paid", "fee due fee")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_BUILTIN_MODEL", str(tmp_path))
    return tmp_path


def failure_of(work):
    with pytest.raises(JudgeError) as raised:
        work()
    return raised.value.cause, str(raised.value)


@pytest.mark.model
def test_the_upper_layers_agree_with_transformers_in_the_models_own_label_order(folder):
    model, tokenizer = tiny_reader(folder)
    for pair, reading in zip(PAIRS, TrainedChecker(None).read(PAIRS), strict=True):
        expected = model(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0, [1, 2, 0]]
        assert reading == pytest.approx(expected.tolist(), abs=0.02)


@pytest.mark.model
def test_a_reading_does_not_depend_on_what_else_is_read_with_it(folder):
    tiny_reader(folder, layers=14)
    pairs = [("fee due\n\ngift card", "fee paid"), ("refund\n\nfee due", "fee paid"), ("fee due", "card")]
    together = TrainedChecker(None).read(pairs)
    assert len(set(together)) == len(pairs)
    for pair, reading in zip(pairs, together, strict=True):
        assert TrainedChecker(None).read([pair])[0] == pytest.approx(reading, abs=0.02)


@pytest.mark.model
def test_embeddings_agree_with_transformers(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_BUILTIN_EMBEDDER", str(tmp_path))
    model, tokenizer = tiny_embedder(tmp_path)
    texts = ["fee due", "gift card refund paid"]
    for text, vector in zip(texts, TrainedChecker(None).embed(texts), strict=True):
        expected = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0)
        assert vector == pytest.approx((expected / expected.norm()).numpy(), abs=0.02)


@pytest.mark.model
def test_a_long_statement_is_refused_and_work_stops_at_the_deadline(folder):
    tiny_reader(folder)
    checker = TrainedChecker(None)
    assert failure_of(lambda: checker.read([("fee", "due " * 400)]))[0] is Cause.TOO_LONG
    many = [("fee due " * 300, f"paid {number}") for number in range(5000)]
    assert failure_of(lambda: Deadline.after(0.05).run(lambda: checker.read(many)))[0] is Cause.TIMEOUT
    assert len(checker.read(PAIRS)) == len(PAIRS)


@pytest.mark.model
def test_an_adapter_is_refused_on_weights_that_it_was_not_trained_on(folder):
    tiny_reader(folder)
    cause, message = failure_of(lambda: TrainedChecker(SHIPPED_ADAPTER).read(PAIRS))
    assert cause is Cause.SETUP
    assert "other weights" in message


@pytest.mark.model
def test_a_model_without_the_three_labels_is_refused(folder):
    tiny_reader(folder, id2label={0: "positive", 1: "negative"})
    assert "entailment, neutral and contradiction" in failure_of(lambda: TrainedChecker(None).read(PAIRS))[1]


def test_a_folder_with_no_model_names_the_setting(folder):
    cause, message = failure_of(lambda: TrainedChecker(None).read(PAIRS))
    assert cause is Cause.SETUP
    assert "JUDGEBOARD_BUILTIN_MODEL" in message


def test_without_the_extra_the_error_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    extra.require_extra.cache_clear()
    cause, message = failure_of(lambda: TrainedChecker(None).read(PAIRS))
    assert cause is Cause.SETUP
    assert "pip install '.[builtin]'" in message


def test_the_shipped_adapter_is_small_and_is_part_of_the_version(tmp_path):
    assert SHIPPED_ADAPTER.stat().st_size < 20_000_000
    (tmp_path / "other").write_bytes(SHIPPED_ADAPTER.read_bytes()[:-1])
    assert TrainedChecker(tmp_path / "other").version != shipped_checker().version


@pytest.mark.model
def test_training_differentiates_the_same_pass_that_judging_runs(folder):
    import numpy as np
    import torch

    from judgeboard.judges.builtin.model.runtime import Compiled
    from judgeboard.judges.builtin.training.gradients import Differentiated

    tiny_reader(folder)
    base, chance = loaded_base(), np.random.default_rng(0)
    adapter = {
        name: chance.normal(0, 0.1, one.shape).astype(np.float32)
        for name, one in base.network.blank_adapter(4).items()
    }
    (states,) = base.states(PAIRS[2:])
    weights = {name: torch.tensor(one, requires_grad=True) for name, one in adapter.items()}
    logits = base.logits(Differentiated(), states, [len(states)], weights)[0]
    assert logits.tolist() == pytest.approx(
        base.logits(Compiled(), states, [len(states)], adapter)[0], abs=0.03
    )
    logits[0].backward()
    slope = weights["0.project.up"].grad.numpy()
    step = 0.2 * slope / np.linalg.norm(slope)
    above, below = (
        base.logits(Compiled(), states, [len(states)], adapter | {"0.project.up": moved})[0, 0]
        for moved in (adapter["0.project.up"] + step, adapter["0.project.up"] - step)
    )
    assert above - below == pytest.approx(2 * (slope * step).sum(), rel=0.25)


@pytest.mark.model
def test_judging_needs_no_torch_leaves_no_telemetry_and_works_after_a_fork(folder, tmp_path_factory):
    tiny_reader(folder)
    home = tmp_path_factory.mktemp("home")
    script = """
import os, sys
from judgeboard.judges.builtin.model.checker import TrainedChecker
first = TrainedChecker(None).read([("fee due", "fee paid")])
if not (child := os.fork()):
    os._exit(TrainedChecker(None).read([("fee due", "fee paid")]) != first)
sys.exit(os.waitpid(child, 0)[1] > 0 or "torch" in sys.modules)
"""
    settings = {"HOME": str(home), "JUDGEBOARD_BUILTIN_MODEL": str(folder), "PATH": os.environ["PATH"]}
    subprocess.run([sys.executable, "-c", script], env=settings, timeout=120, check=True)
    assert not list(home.iterdir())
