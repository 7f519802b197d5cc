"""Adapting the built-in judge to a user's labelled drafts, and keeping the result only if it is better."""

import hashlib
import json
import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from judgeboard.judges.builtin.gate.evidence import Evidence
from judgeboard.judges.builtin.gate.judge import BuiltinJudge
from judgeboard.judges.builtin.gate.lessons import reminders
from judgeboard.judges.builtin.gate.statements import statements_of
from judgeboard.judges.builtin.model.checker import TrainedChecker, loaded_base
from judgeboard.judges.builtin.model.extra import require_extra
from judgeboard.judges.builtin.model.lessons import Lesson, Unit
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.gate.assess import assess
from judgeboard.judges.gate.verdict import Case
from judgeboard.judges.stats.accuracy import Accuracy, measure
from judgeboard.storage.adapters import StoredAdapter
from judgeboard.storage.capture import make_private_folder
from judgeboard.storage.errors import InputError

Progress = Callable[[str, int, int], None]
"""Told the stage, how much of it is done, and how much there is."""
LEAST_OF_EACH_LABEL = 5
_HELD_OUT_SHARE, _SECONDS_A_DRAFT = 0.3, 3600
# One of the shipped lessons for every few of the user's, so that the judge does not forget the rest of its job.
_UNITS_A_REMINDER = 5


@dataclass(frozen=True)
class Example:
    case: Case
    good: bool
    source: int
    ids: tuple[str, ...]
    """By which erasure can later find that it was learnt."""


@dataclass(frozen=True)
class Comparison:
    learnt: int
    old: Accuracy
    new: Accuracy

    @property
    def is_better(self) -> bool:
        return (self.new.balanced_accuracy.value or 0) > (self.old.balanced_accuracy.value or 0)


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those to measure on. No source is in both."""
    sources = sorted({one.source for one in examples})
    held_out = set(random.Random(0).sample(sources, round(len(sources) * _HELD_OUT_SHARE)))
    taught, measured = (
        [one for one in examples if (one.source in held_out) == kept] for kept in (False, True)
    )
    for part, purpose in ((taught, "learn from"), (measured, "measure on")):
        good = sum(one.good for one in part)
        if min(good, len(part) - good) < LEAST_OF_EACH_LABEL:
            raise InputError(
                f"These {len(examples)} drafts on {len(sources)} sources leave {good} good and {len(part) - good} "
                f"bad to {purpose}, and it takes {LEAST_OF_EACH_LABEL} of each. Label more drafts, on more sources. "
                "If all share one policy, group them with a source_id column."
            )
    return taught, measured


def draft_units(examples: Sequence[Example], judge: BuiltinJudge) -> Iterator[Unit]:
    """A label says that a draft is faulty, but not where. The fault is put down to the least supported of the
    statements that no good draft on the same source makes.
    """
    sound = {
        (one.source, one.case.question, said.text)
        for one in examples
        if one.good
        for said in statements_of(one.case)
    }
    for example in examples:
        evidence, statements = Evidence(example.case, judge.checker.embed), statements_of(example.case)
        if example.good:
            yield [Lesson(*evidence.pair(one), "supported") for one in statements]
            continue
        suspects = [
            one for one in statements if (example.source, example.case.question, one.text) not in sound
        ]
        if len(suspects := suspects or statements) > 1:
            supports = [reading.supported for reading in judge.read(suspects, evidence)]
            suspects = [suspects[supports.index(min(supports))]]
        yield [Lesson(*evidence.pair(one), "unsupported") for one in suspects]


@dataclass(frozen=True)
class Adaptation:
    """All that it has done so far is kept in the target's folder, so running it again resumes it."""

    target: StoredAdapter
    old: BuiltinJudge
    start: Path
    """The old judge's adapter."""
    parent: StoredAdapter | None
    passes: int
    progress: Progress

    def run(self, examples: Sequence[Example]) -> Comparison:
        taught, measured = split(examples)
        require_extra("train")
        make_private_folder(self.target.folder)
        try:
            with FileLock(self.target.folder.with_suffix(".lock"), timeout=0):
                return self._run(taught, measured, self._work_folder(examples))
        except Timeout:
            raise InputError(f"builtin:{self.target.name} is being trained already.") from None

    def _work_folder(self, examples: Sequence[Example]) -> Path:
        if self.target.weights.exists():
            raise InputError(
                f"builtin:{self.target.name} exists. Choose another name, or delete {self.target.folder}."
            )
        task = repr((self.old.version, self.old.threshold, self.passes, examples)).encode(errors="replace")
        work = self.target.folder / hashlib.sha256(task).hexdigest()[:16]
        if not work.exists():  # Whatever is here was left by a run on other drafts.
            self.target.remove()
            make_private_folder(self.target.folder)
            make_private_folder(work)
        return work

    def _run(self, taught: Sequence[Example], measured: Sequence[Example], work: Path) -> Comparison:
        self.old.prepare()
        self.target.note_teachers([name for one in taught for name in one.ids], self.parent)
        old = self._measure("Measuring the old judge", self.old, measured, work / "old.json")
        if not (candidate := work / "candidate.safetensors").exists():
            self._train(taught, work / "checkpoint", candidate)
        new = BuiltinJudge(TrainedChecker(candidate))
        comparison = Comparison(
            len(taught), old, self._measure("Measuring the new judge", new, measured, work / "new.json")
        )
        if comparison.is_better:
            candidate.replace(self.target.weights)
            shutil.rmtree(work)
        else:
            self.target.remove()
        return comparison

    def _train(self, taught: Sequence[Example], checkpoint: Path, output: Path) -> None:
        from judgeboard.judges.builtin.training.trainer import Trainer

        units: list[Unit] = []
        for unit in draft_units(taught, self.old):
            units.append(unit)
            self.progress("Preparing", len(units), len(taught))
        chance = random.Random(0)
        units += reminders(self.old.checker.embed, len(units) // _UNITS_A_REMINDER, chance)
        trainer = Trainer(loaded_base(), self.start, checkpoint)
        for lap in range(self.passes):
            chance.shuffle(units)
            for done, _ in enumerate(trainer.learn(units, lap), lap * len(units) + 1):
                self.progress("Training", done, self.passes * len(units))
        trainer.write_adapter(output)

    def _measure(self, stage: str, judge: BuiltinJudge, examples: Sequence[Example], file: Path) -> Accuracy:
        results = json.loads(file.read_bytes()) if file.exists() else []
        for example in examples[len(results) :]:
            result = assess(judge, example.case, Deadline.after(_SECONDS_A_DRAFT))
            if result.cause is Cause.SETUP:
                raise JudgeError(Cause.SETUP, result.reason)
            results.append(
                [None if result.verdict == "error" else result.verdict == "pass", result.confidence]
            )
            file.with_suffix(".partial").write_text(json.dumps(results), encoding="utf-8")
            file.with_suffix(".partial").replace(file)
            self.progress(stage, len(results), len(examples))
        passed, confidences = zip(*results, strict=True)
        return measure([one.good for one in examples], passed, confidences, [one.source for one in examples])
