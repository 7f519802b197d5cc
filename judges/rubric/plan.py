"""What a run needs judged: each prompt in use, the duplication pass, and each output."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial

from judgeboard.judges.rubric.answers import Item
from judgeboard.judges.rubric.rubrics import DUPLICATION, Dimension, Rubrics
from judgeboard.storage.clinical.items import ItemKey
from judgeboard.storage.clinical.runs import (
    StoredCapture,
    StoredPrompt,
    commonest_wordings,
    load_captures,
    load_prompts,
    load_texts,
    one_report,
)
from judgeboard.storage.clinical.score import Kind, Why
from judgeboard.storage.clinical.wordings import NO_TEXT
from judgeboard.storage.database import Database

_RISK_SECTION = re.compile(r"(?<![a-z])(risk|suicid|self.?harm)", re.IGNORECASE)
# Broad on purpose: a match only sends a top score to a person.
TALK_OF_RISK = re.compile(
    r"suicid|self.?harm|overdos|homicid|violen|abus|neglect|weapon|hopeless|unsafe|safeguard|threat|\bdie\b|\bdead\b"
    r"|\bdying|\bkill|\b(harm|hurt|cut|burn|hang)\w* (my|your|him|her|them|some|any|other|people)"
    r"|\b(end|ending|take|taking) (it all|(my|your|his|her|their) (own )?life)"
    r"|worth living|\bwak\w+ up again|not wak\w+ up"
    r"|better off without|not being here|want to be here",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Planned:
    kind: Kind
    prompt: StoredPrompt
    content_digest: str
    """Of the text and the rubric. A cached result or a person's confirmation holds while it is unchanged."""
    text_digest: str
    """The same, without the report's other sections."""
    item: Item | Why
    """What to judge, or why it cannot be."""
    capture: StoredCapture | None = None
    speaks_of_risk: bool = False

    @property
    def key(self) -> ItemKey:
        return self.kind, self.prompt.id, self.capture.id if self.capture else None

    def columns(self) -> dict[str, object]:
        whole_report = isinstance(self.item, Item) and self.item.other_sections is not None
        named = dict(zip(("kind", "prompt_id", "capture_id"), self.key, strict=True))
        return {
            **named,
            "content_digest": self.content_digest,
            "text_digest": self.text_digest,
            "whole_report": whole_report,
            "speaks_of_risk": self.speaks_of_risk,
        }


@dataclass(frozen=True)
class Plan:
    items: list[Planned]
    outputs_without_a_prompt: list[str]
    prompts_without_an_output: list[str]
    frozen: Mapping[str, str]

    @property
    def no_output_has_a_prompt(self) -> bool:
        return {one.item == Why.NO_PROMPT for one in self.items if one.capture} == {True}


def dimensions_of(rubrics: Rubrics, kind: str) -> list[Dimension]:
    dimensions = rubrics.for_kind(kind).dimensions
    return [dimension for dimension in dimensions if (dimension.id == DUPLICATION) == (kind == "duplication")]


def answering_for_the_report(names: Iterable[str]) -> set[str]:
    """The sections that an omitted risk is charged to: the risk section, or with none, every section."""
    sections = set(names)
    return set(filter(_RISK_SECTION.search, sections)) or sections


def plan_run(database: Database, run_id: int, rubrics: Rubrics) -> Plan:
    prompts, captures = load_prompts(database, run_id), load_captures(database, run_id)
    by_id, used = {prompt.id: prompt for prompt in prompts}, {capture.prompt_id for capture in captures}
    captured = {by_id[prompt_id].name for prompt_id in used}
    in_use = [
        one for one in prompts if one.digest != NO_TEXT and (one.id in used or one.name not in captured)
    ]
    prompt_rubric, output_rubric = (
        partial(database.digest, database.digest(rubrics.for_kind(kind).model_dump(exclude_defaults=True)))
        for kind in ("prompt", "output")
    )
    planned = list(_prompts(in_use, commonest_wordings(in_use, captures), prompt_rubric))
    texts = load_texts(database, run_id)
    for sections, report in _consultations(captures, by_id):
        planned += _sections(sections, report, by_id, texts, output_rubric)
    frozen = {prompt.name: prompt.text or "" for prompt in prompts if prompt.in_inventory}
    return Plan(
        items=[one for one in planned if dimensions_of(rubrics, one.kind)],
        outputs_without_a_prompt=sorted(captured - frozen.keys()),
        prompts_without_an_output=[name for name in frozen if name not in captured],
        frozen=frozen,
    )


def _prompts(
    in_use: list[StoredPrompt], commonest: Mapping[str, StoredPrompt], digest: Callable[..., str]
) -> Iterator[Planned]:
    for prompt in in_use:
        own = digest(prompt.digest)
        yield Planned("prompt", prompt, own, own, Item(prompt.text) if prompt.text else Why.PRUNED)
    together = digest(sorted((name, prompt.digest) for name, prompt in commonest.items()))
    complete = all(prompt.text for prompt in commonest.values())
    for name, prompt in commonest.items():
        own = digest(together, name)
        yield Planned("duplication", prompt, own, own, Item(prompt.text or "") if complete else Why.PRUNED)


def _consultations(
    captures: list[StoredCapture], prompts: Mapping[int, StoredPrompt]
) -> Iterator[tuple[list[StoredCapture], list[StoredCapture]]]:
    """The sections written from each transcript, with all those of the same report."""
    patients: dict[str, dict[str | None, list[StoredCapture]]] = defaultdict(lambda: defaultdict(list))
    for capture in captures:
        patients[capture.case][capture.transcript_digest].append(capture)
    for groups in patients.values():
        names = {key: {prompts[one.prompt_id].name for one in group} for key, group in groups.items()}
        for transcript, sections in groups.items():
            yield sections, [one for key in one_report(names, transcript) for one in groups[key]]


def _sections(
    sections: list[StoredCapture],
    report: list[StoredCapture],
    prompts: Mapping[int, StoredPrompt],
    texts: Mapping[str | None, str],
    digest: Callable[..., str],
) -> Iterator[Planned]:
    transcript = texts.get(sections[0].transcript_digest)
    speaks_of_risk = bool(TALK_OF_RISK.search(transcript or ""))
    judgeable = [one for one in sections if prompts[one.prompt_id].text and texts.get(one.output_digest)]
    answering = answering_for_the_report(prompts[one.prompt_id].name for one in judgeable)

    @cache
    def others_than(name: str) -> tuple[str, tuple[str, ...]]:
        """Another output of the same prompt is a rival attempt, not another section."""
        found = sorted(one.output_digest or "" for one in report if prompts[one.prompt_id].name != name)
        return digest(found), tuple(texts[key] for key in found if key in texts)

    for capture in sections:
        prompt = prompts[capture.prompt_id]
        own = content = digest(prompt.digest, capture.output_digest, capture.transcript_digest)
        others = None
        if prompt.name in answering:
            others_digest, others = others_than(prompt.name)
            content = digest(own, others_digest)
        item: Item | Why = Why.PRUNED if capture.pruned else Why.NO_PROMPT
        if prompt.text and not capture.pruned:
            item = Item(prompt.text, texts[capture.output_digest], transcript, others)
        yield Planned("output", prompt, content, own, item, capture, speaks_of_risk)
