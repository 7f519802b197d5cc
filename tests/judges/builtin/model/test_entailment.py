import json

import pytest

from judgeboard.judges.builtin.gate.judge import BuiltinJudge
from judgeboard.judges.builtin.model import extra
from judgeboard.judges.builtin.model.entailment import Entailer, first_entailer, infer
from judgeboard.judges.builtin.model.old_files import second_model_name
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case

SIZES = {
    "vocab_size": 8,
    "hidden_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "position_buckets": 256,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
}
LABELS = {0: "CONTRADICTION", 1: "ENTAILMENT", 2: "NEUTRAL"}


def cause_of(work):
    with pytest.raises(JudgeError) as raised:
        work()
    return raised.value.cause, str(raised.value)


def tiny_model(folder, architecture, **options):
    """A real classifier with random weights, saved as the hub would serve it."""
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, BertTokenizer

    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, id2label=LABELS, initializer_range=0.15, **SIZES, **options)
    model = AutoModelForSequenceClassification.from_config(config).eval()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "fee", "due", "paid"]
    tokenizer = BertTokenizer(vocab={word: number for number, word in enumerate(words)})
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.requires_grad_(False), tokenizer


@pytest.mark.model
@pytest.mark.parametrize(("architecture", "options"), [("deberta-v2", DEBERTA_V3), ("bert", {})])
def test_a_model_in_a_folder_agrees_with_transformers_in_its_own_label_order(tmp_path, architecture, options):
    model, tokenizer = tiny_model(tmp_path, architecture, **options)
    pairs = [("fee due paid due " * 80, "fee paid"), ("fee", "due"), ("paid paid", "fee due fee")]
    entailer = Entailer(str(tmp_path))
    for pair in pairs:
        expected = model(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0, [1, 2, 0]]
        assert entailer.infer(*pair) == pytest.approx(expected.tolist(), abs=0.02)


@pytest.mark.model
def test_a_model_without_the_three_labels_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "positive", "1": "negative"}}))
    (tmp_path / "tokenizer.json").touch()
    (tmp_path / "model.safetensors").touch()
    cause, message = cause_of(lambda: Entailer(str(tmp_path)))
    assert cause is Cause.SETUP
    assert "positive, negative" in message


def test_a_folder_with_no_model_names_the_setting(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_BUILTIN_MODEL", str(tmp_path))
    cause, message = cause_of(first_entailer)
    assert cause is Cause.SETUP
    assert "JUDGEBOARD_BUILTIN_MODEL" in message


def test_naming_a_model_brings_no_second_one_unasked(monkeypatch):
    assert second_model_name()
    monkeypatch.setenv("JUDGEBOARD_BUILTIN_MODEL", "/models/mine")
    assert second_model_name() is None


def test_without_torch_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    extra.require_extra.cache_clear()
    cause, message = cause_of(
        lambda: BuiltinJudge().evaluate(Case("", grounds_of("Fees apply."), "Fees apply."))
    )
    assert cause is Cause.SETUP
    assert "pip install '.[builtin]'" in message


@pytest.mark.model
def test_a_long_premise_is_read_to_its_end_and_a_long_hypothesis_is_refused():
    long = "The branch opens at nine. " * 100
    assert infer(f"{long}Dogs are welcome.", "Dogs are welcome.").entailed > 0.5
    assert cause_of(lambda: infer("Dogs.", long))[0] is Cause.TOO_LONG


@pytest.mark.model
def test_work_stops_at_the_deadline():
    entailer, long = first_entailer(), "A fee is due. " * 30_000
    assert (
        cause_of(lambda: Deadline.after(0.05).run(lambda: entailer.infer(long, "A fee.")))[0] is Cause.TIMEOUT
    )
