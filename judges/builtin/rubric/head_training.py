"""Rebuilds the screening heads, and prints how well each does on consultations that it did not learn from.

python -m judgeboard.judges.builtin.rubric.head_training DATA_FOLDER
"""

import argparse
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from judgeboard.judges.builtin.model.checker import shipped_checker
from judgeboard.judges.builtin.rubric.consultation import Consultation
from judgeboard.judges.builtin.rubric.disclosures import disclosures
from judgeboard.judges.builtin.rubric.examples import TRAINING, Example, excerpts, own_examples
from judgeboard.judges.builtin.rubric.glossary import spelt_out
from judgeboard.judges.builtin.rubric.heads import HEADS, features
from judgeboard.judges.builtin.rubric.lessons import exchange_holding
from judgeboard.judges.text.retrieval import Embed

_KINDS = {entry.topic: entry.kind for entry in disclosures().values()}
_SPOKEN = sorted({*_KINDS, "risk"})
_WRITTEN = ["action", "allergy", "diagnosis", "risk"]
_DICTATED = ["finding"]


class Row(NamedTuple):
    text: str
    classes: set[str]
    source: str
    unlabelled: frozenset[str] = frozenset()


def _with_risk(topics: set[str]) -> set[str]:
    return topics | {"risk" for topic in topics if _KINDS.get(topic) == "risk"}


def _spoken(example: Example, embed: Embed) -> Iterator[Row]:
    consultation = Consultation(example.transcript, embed)
    topics: list[set[str]] = [set() for _ in consultation.texts]
    for one in example.disclosed:
        topic = one.name if example.is_excerpt else disclosures()[one.name].topic
        topics[exchange_holding(one.quote, example.transcript, consultation)].add(topic)
    # A label quotes one exchange, but the next often goes on with the same disclosure.
    for number, (text, found) in enumerate(zip(consultation.texts, topics, strict=True)):
        unsure = _with_risk(topics[number - 1] - {"allergy", "denial"} if number else set()) - _with_risk(
            found
        )
        unsure |= {"denial"} if example.is_excerpt else set()
        yield Row(text, _with_risk(found), example.transcript, frozenset(unsure))


def _written(example: Example) -> Iterator[Row]:
    for one in example.statements:
        if one.subject and one.subject != "gap":
            unsure = frozenset({"action"} if one.subject == "plan" else ())
            yield Row(spelt_out(one.text), {one.subject}, example.transcript, unsure)
    for disclosed in example.disclosed:
        kind = _KINDS[disclosed.name] if example.is_excerpt else disclosures()[disclosed.name].kind
        yield Row(
            spelt_out(disclosed.recorded_as), {"risk" if kind == "denial" else kind}, example.transcript
        )


def _fit(rows: Sequence[Row], names: Sequence[str], embed: Embed) -> Iterator[Any]:
    table = features([row.text for row in rows], embed)
    for name in names:
        known = [number for number, row in enumerate(rows) if name not in row.unlabelled]
        labels = np.array([name in rows[number].classes for number in known])
        model = LogisticRegression(C=8, class_weight="balanced", max_iter=500)
        sources = [rows[number].source for number in known]
        unseen = cross_val_predict(
            model, table[known], labels, groups=sources, cv=GroupKFold(4), method="predict_proba"
        )[:, 1]
        found = ", ".join(
            f"{np.mean(unseen[labels] >= cut):.0%} and {np.mean(unseen[~labels] >= cut):.0%} at {cut}"
            for cut in (0.15, 0.5)
        )
        print(
            f"{name}: {labels.sum()} of {len(known)}, AUROC {roc_auc_score(labels, unseen):.3f}, flags {found}"
        )
        model.fit(table[known], labels)
        yield np.append(model.coef_[0], model.intercept_).astype(np.float16)


def _table(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text("utf-8"))


def _listed(classes: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    return ((name, text) for name, texts in classes.items() for text in texts)


def rebuild_heads(data_folder: Path, embed: Embed) -> None:
    examples = [*own_examples(), *excerpts(data_folder)]
    further = [_table(file) for file in sorted(TRAINING.glob("clinical_screening*.toml"))]
    spoken = [row for example in examples for row in _spoken(example, embed)]
    spoken += [
        Row(text, _with_risk({name}), text) for one in further for name, text in _listed(one["spoken"])
    ]
    written = [row for example in examples for row in _written(example)]
    written += [
        Row(spelt_out(text), {name}, text) for one in further for name, text in _listed(one["written"])
    ]
    dictated = [Row(text, {name}, text) for name, text in _listed(_table(TRAINING / "clinical_wording.toml"))]
    np.savez_compressed(
        HEADS,
        spoken_names=_SPOKEN,
        spoken_weights=list(_fit(spoken, _SPOKEN, embed)),
        written_names=_WRITTEN,
        written_weights=list(_fit(written, _WRITTEN, embed)),
        dictated_names=_DICTATED,
        dictated_weights=list(_fit(dictated, _DICTATED, embed)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/psychiatric_excerpts.jsonl")
    rebuild_heads(parser.parse_args().data, shipped_checker().embed)
