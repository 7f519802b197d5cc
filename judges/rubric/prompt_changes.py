"""How the prompts' wording differs between two runs."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from judgeboard.storage.clinical.inputs import prompt_key
from judgeboard.storage.clinical.runs import Run, StoredPrompt, load_captures, load_prompts
from judgeboard.storage.clinical.wordings import NO_TEXT
from judgeboard.storage.database import Database


@dataclass(frozen=True)
class PromptChange:
    name: str
    before: str | None
    after: str | None
    """Blank for a prompt that the run lacks, and None when its text is not here."""
    note: str


@dataclass(frozen=True)
class PromptChanges:
    changed: list[PromptChange]
    unknown: list[str]
    """Prompts whose wording one of the runs does not reveal."""


@dataclass(frozen=True)
class _InUse:
    wordings: dict[str, Counter[StoredPrompt]]
    """For each prompt, how many outputs were written from each of its wordings."""
    digests: set[str | None]


def prompt_changes(database: Database, before: Run, after: Run) -> PromptChanges:
    old, new = (_in_use(database, run) for run in (before, after))
    # Digests are keyed by the database that made them, so those from another say nothing by differing.
    comparable = not (before.import_digest or after.import_digest) or bool(old.digests & new.digests)
    found = PromptChanges([], [])
    for key in old.wordings | new.wordings:
        was, now = (side.wordings.get(key, Counter()) for side in (old, new))
        name = next(iter(now or was)).name
        first, second = ({one.digest for one in side} for side in (was, now))
        if was and now and (NO_TEXT in first | second or not comparable):
            found.unknown.append(name)
        elif first != second:
            texts = _commonest(was, second), _commonest(now, first)
            found.changed.append(PromptChange(name, *texts, _note(was, now)))
    return found


def _in_use(database: Database, run: Run) -> _InUse:
    prompts, captures = load_prompts(database, run.id), load_captures(database, run.id)
    uses = Counter(capture.prompt_id for capture in captures)
    used = {prompt_key(prompt.name) for prompt in prompts if uses[prompt.id]}
    wordings: dict[str, Counter[StoredPrompt]] = defaultdict(Counter)
    for prompt in prompts:
        if uses[prompt.id] or prompt_key(prompt.name) not in used:
            wordings[prompt_key(prompt.name)][prompt] = uses[prompt.id]
    digests = {one.digest for one in prompts} | {one.transcript_digest for one in captures}
    return _InUse(wordings, digests - {NO_TEXT, None})


def _commonest(wordings: Counter[StoredPrompt], elsewhere: set[str]) -> str | None:
    """For choice, one that the other run did not use."""
    ranked = sorted(wordings, key=lambda one: (one.digest in elsewhere, -wordings[one]))
    return ranked[0].text if ranked else ""


def _note(was: Counter[StoredPrompt], now: Counter[StoredPrompt]) -> str:
    if not (was and now):
        return f"Only in the {'second' if now else 'first'} run."
    if len(was) == len(now) == 1:
        return ""
    earlier = {one.digest for one in was}
    fresh = sum(count for one, count in now.items() if one.digest not in earlier)
    return (
        f"Wordings: {len(was)} before and {len(now)} after, of which the commonest that differ are shown. "
        f"A new one wrote {fresh} of the second run's {now.total()} outputs."
    )
