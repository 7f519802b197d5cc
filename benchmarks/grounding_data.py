"""The labelled sets, each split by source into a half that was tuned on and a half that was not."""

import hashlib
import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.verdict import Case, join_context, split_context

Row = dict[str, Any]


@dataclass(frozen=True)
class Labelled:
    case: Case
    good: bool
    source: str
    held_out: bool
    fault: str = ""


def read_rows(folder: Path, name: str) -> list[Row]:
    """Each row gains `source` and `held_out`. Every other source is held out, in the order of their digests."""
    lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line]
    for row in rows:
        row["source"] = row["meta"]["source_id"] if "meta" in row else split_context(row["context"])[0]
    sources = sorted(
        {row["source"] for row in rows}, key=lambda source: hashlib.sha256(source.encode()).digest()
    )
    held_out = set(sources[::2])
    return [row | {"held_out": row["source"] in held_out} for row in rows]


def grounding_set(folder: Path, name: str) -> list[Labelled]:
    return [
        Labelled(
            Case(row["question"], grounds_of(row["context"]), row["answer"]),
            row["label"] == "pass",
            row["source"],
            row["held_out"],
            row.get("kind", ""),
        )
        for row in read_rows(folder, f"grounding_{name}")
    ]


def written_set(name: str) -> list[Labelled]:
    policies = tomllib.loads(Path(__file__).with_name(f"grounding_{name}.toml").read_text(encoding="utf-8"))
    return [
        Labelled(
            Case(
                asked["question"], grounds_of(join_context(one["policy"], one["transaction"])), asked[draft]
            ),
            draft == "good",
            one["policy"],
            one["held_out"],
            asked["fault"],
        )
        for one in policies["policies"]
        for asked in one["questions"]
        for draft in ("good", "bad")
    ]
