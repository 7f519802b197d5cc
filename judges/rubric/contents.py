"""What a run id already stands for, and which outputs would go unjudged: things to know before starting."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from judgeboard.judges.plurals import counted
from judgeboard.storage.clinical.cells import count_outputs
from judgeboard.storage.clinical.inputs import Capture, prompt_key, read_staging
from judgeboard.storage.clinical.runs import Run, list_runs, load_captures, load_prompts
from judgeboard.storage.clinical.scorings import list_scorings
from judgeboard.storage.clinical.sign_offs import latest_sign_off
from judgeboard.storage.database import Database

_NAMES_SHOWN = 10


@dataclass
class Batch:
    """Some outputs, without their text."""

    outputs: int = 0
    needing_a_prompt: Counter[str] = field(default_factory=Counter)
    """By prompt name: those that were captured without their prompt's text."""

    def add(self, captures: Iterable[Capture]) -> "Batch":
        for capture in captures:
            self.outputs += 1
            self.needing_a_prompt.update([] if capture.prompt_text else [capture.prompt_name])
        return self


def staged_runs(staging: Path) -> dict[str, Batch]:
    found: dict[str, Batch] = defaultdict(Batch)
    for staged in read_staging(staging):
        if staged.capture:
            found[staged.capture.run_id].add([staged.capture])
    return dict(found)


@dataclass(frozen=True)
class Contents:
    name: str
    run: Run | None
    staged: Batch
    outputs: int
    patients: int
    frozen_prompts: list[str]
    signed_off: bool

    @property
    def exists(self) -> bool:
        return bool(self.run or self.staged.outputs)

    def describe(self) -> str:
        if not self.run:
            return f'Run "{self.name}" already has {counted(self.outputs, "output")} waiting to be scored.'
        held = f"{counted(self.outputs, 'output')} for {counted(self.patients, 'patient')}"
        return f'Run "{self.name}" already holds {held}{", and has been signed off" * self.signed_off}.'


def contents_of(database: Database, name: str, staged: Mapping[str, Batch]) -> Contents:
    waiting = staged.get(name, Batch())
    for run in list_runs(database, name=name, sample=False):
        return Contents(
            name,
            run,
            waiting,
            outputs=max(count_outputs(database, run.id).total, waiting.outputs),
            patients=len({capture.case for capture in load_captures(database, run.id)}),
            frozen_prompts=[prompt.name for prompt in load_prompts(database, run.id) if prompt.in_inventory],
            signed_off=any(
                latest_sign_off(database, one.id) for one in list_scorings(database, run_id=run.id)
            ),
        )
    return Contents(name, None, waiting, waiting.outputs, 0, [], signed_off=False)


def unmatched(batch: Batch, prompt_names: Iterable[str]) -> tuple[int, str]:
    """How many outputs have no prompt to be judged against, and a sentence that names their prompts."""
    known = {prompt_key(name): name for name in prompt_names}
    strays = Counter({name: n for name, n in batch.needing_a_prompt.items() if prompt_key(name) not in known})

    def described(name: str, count: int) -> str:
        alike = get_close_matches(prompt_key(name), known, 1)
        return f'"{name}" ({count:,}' + (f'; the inventory has "{known[alike[0]]}")' if alike else ")")

    listed = ", ".join(described(*stray) for stray in strays.most_common(_NAMES_SHOWN))
    return strays.total(), (
        f"{strays.total():,} of {counted(batch.outputs, 'output')} cannot be judged, because the inventory has no "
        f"prompt of that name: {listed}{' and more' * (len(strays) > _NAMES_SHOWN)}."
    )
