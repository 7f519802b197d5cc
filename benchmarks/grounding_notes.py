"""The clinical half of benchmarks.grounding: statements of notes against their transcripts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from scipy.stats import spearmanr
from tqdm import tqdm

from benchmarks.grounding_data import read_rows
from judgeboard.judges.builtin.rubric.statement_support import support_in_transcript
from judgeboard.judges.stats.accuracy import measure


def word_overlap(text: str, source: str) -> float:
    known = set(re.findall(r"\w+", source.lower()))
    return fmean([word in known for word in re.findall(r"\w+", text.lower())] or [0.0])


def auroc(labels: Sequence[bool], scores: Sequence[float], sources: Sequence[str]) -> str:
    return measure(labels, [score >= 0.5 for score in scores], scores, sources).auroc.show()


def primock57(folder: Path) -> Iterator[str]:
    statements = []
    for row in tqdm(read_rows(folder, "clinical_primock57"), "primock57", disable=None):
        marked = [one for one in row["human"]["statements"] if one["correct"] is not None]
        spans = [(one["start"], one["end"]) for one in marked]
        checked = support_in_transcript(row["output"], row["transcript"], spans)
        for one, result in zip(marked, checked, strict=True):
            overlap = word_overlap(one["text"], row["transcript"])
            statements.append((row["held_out"], one["correct"], result.support, overlap, row["source"]))
    yield "| Part | Statements | AUROC | Word overlap |\n|---|---|---|---|"
    for part, wanted in (("held out", {True}), ("tuned on", {False}), ("all", {True, False})):
        _, labels, support, overlaps, sources = zip(
            *(one for one in statements if one[0] in wanted), strict=True
        )
        yield f"| {part} | {len(labels)} | {auroc(labels, support, sources)} | {auroc(labels, overlaps, sources)} |"


def mts_dialog(folder: Path) -> Iterator[str]:
    rows = read_rows(folder, "clinical_mts_dialog")
    scores = {
        "mean support": [
            fmean([one.support for one in support_in_transcript(row["output"], row["transcript"])] or [0.0])
            for row in tqdm(rows, "mts", disable=None)
        ],
        "word overlap": [word_overlap(row["output"], row["transcript"]) for row in rows],
        "shorter output": [-float(len(row["output"].split())) for row in rows],
    }
    clean = [row["human"]["hallucination_rate"] == 0 for row in rows]
    precision = [row["human"]["factual_precision"] for row in rows]
    yield "| Score | No-hallucination AUROC | Spearman with factual precision |\n|---|---|---|"
    for name, values in scores.items():
        area = auroc(clean, values, [row["source"] for row in rows])
        yield f"| {name} | {area} | {spearmanr(values, precision).statistic:.2f} |"
