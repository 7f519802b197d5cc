"""Bringing one scoring up to date. Each result is committed as it arrives, so any stop can be resumed."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from judgeboard.judges import settings, specs
from judgeboard.judges.batch import JudgeDown, Progress, no_progress, run_batch
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import Cause, JudgeError, as_judge_error
from judgeboard.judges.rubric import results
from judgeboard.judges.rubric.answers import Answers, Item, RubricJudge
from judgeboard.judges.rubric.plan import Plan, Planned, dimensions_of
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.scoring import judge_item
from judgeboard.storage.clinical.items import (
    ItemResult,
    cached_replies,
    replace_items,
    store_results,
    stored_items,
)
from judgeboard.storage.clinical.score import Why
from judgeboard.storage.clinical.scorings import Scoring, summarise
from judgeboard.storage.database import Database
from judgeboard.storage.limits import MAX_TEXT_CHARACTERS

Todo = dict[int, Planned]
"""By item id."""


@dataclass
class Tally:
    judged: int = 0
    cached: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    """How many items each message befell."""


def lay_out(
    database: Database, scoring: Scoring, plan: Plan, rubrics: Rubrics, *, use_cache: bool = True
) -> Todo:
    """Make the scoring's items match the plan, and return those that still need the judge."""
    with database.write() as connection:
        stored = stored_items(connection, scoring.id)
        todo, new = {}, []
        for one in plan.items:
            item = stored.get(one.key)
            if item and item.status == "done" and one.item == Why.PRUNED:
                del stored[one.key]
            elif (
                item
                and item.content_digest == one.content_digest
                and (item.status == "skipped") == isinstance(one.item, Why)
            ):
                del stored[one.key]
                if isinstance(one.item, Item) and (item.status != "done" or (item.cached and not use_cache)):
                    todo[item.id] = one
            else:
                new.append(one)
        outdated = [item.id for item in stored.values()]
        added = dict(
            zip(
                replace_items(connection, scoring.id, outdated, [one.columns() for one in new]),
                new,
                strict=True,
            )
        )
        whys = {
            item_id: one.item if isinstance(one.item, Why) else Why.WAITING for item_id, one in added.items()
        }
        store_results(
            connection,
            scoring.id,
            {i: results.unjudged(rubrics, added[i].kind, why) for i, why in whys.items()},
        )
    todo |= {item_id: added[item_id] for item_id, why in whys.items() if why == Why.WAITING}
    order = {one.key: position for position, one in enumerate(plan.items)}
    return dict(sorted(todo.items(), key=lambda entry: order[entry[1].key]))


@dataclass(frozen=True)
class Runner:
    database: Database
    judge: RubricJudge
    rubrics: Rubrics
    concurrency: int
    item_seconds: float
    progress: Progress = no_progress

    @classmethod
    def configured(
        cls,
        database: Database,
        judge: str | None,
        rubrics: Rubrics,
        concurrency: int | None,
        progress: Progress,
    ) -> "Runner":
        chosen = specs.rubric_judge(judge)
        concurrency = concurrency or specs.usual_concurrency(chosen.name)
        return cls(database, chosen, rubrics, concurrency, settings.item_timeout(), progress)

    def score(
        self, scoring: Scoring, plan: Plan, tally: Tally, *, use_cache: bool, down: JudgeError | None
    ) -> None:
        """With `down`, the judge is known to be out of reach, and what is left to do becomes errors."""
        todo = lay_out(self.database, scoring, plan, self.rubrics, use_cache=use_cache or bool(down))
        keys = {
            i: self.database.digest(one.content_digest, scoring.judge, scoring.judge_version)
            for i, one in todo.items()
        }
        total = len(plan.items)

        def store(finished: Mapping[int, ItemResult]) -> None:
            with self.database.write() as connection:
                store_results(connection, scoring.id, finished)
            for item_id, result in finished.items():
                del todo[item_id]
                if result.status == "error":
                    tally.errors[result.provenance["error"]] += 1
                elif result.provenance["cached"]:
                    tally.cached += 1
                else:
                    tally.judged += 1
            self.progress(total - len(todo), total)

        try:
            store(self._from_cache(todo, keys) if use_cache else {})
            if not down:
                everything = [one for one in plan.items if one.kind == "duplication"]
                # The duplication pass answers for every prompt at once.
                tasks = [{i: one} for i, one in todo.items() if one.kind != "duplication"]
                tasks += filter(None, [{i: one for i, one in todo.items() if one.kind == "duplication"}])
                for group in run_batch(
                    lambda task: self._judge(task, everything, keys), tasks, self.concurrency, _failure
                ):
                    store({i: result for _, finished in group for i, result in finished.items()})
        except JudgeDown as error:
            down = error
        if down:
            store({item_id: results.failed(self.rubrics, one.kind, down) for item_id, one in todo.items()})
        with self.database.write() as connection:
            summarise(connection, scoring.id)

    def _from_cache(self, todo: Todo, keys: Mapping[int, str]) -> dict[int, ItemResult]:
        cache, found = cached_replies(self.database, keys.values()), {}
        for item_id, key in keys.items():
            if key in cache:
                answers = Answers(results.read_evidence(cache[key][0]), cache[key][1])
                found[item_id] = results.answered(
                    self.rubrics, todo[item_id].kind, answers, cache_key=key, cached=True
                )
        return found

    def _judge(
        self, task: Todo, all_prompts: list[Planned], keys: Mapping[int, str]
    ) -> dict[int, ItemResult]:
        started = time.perf_counter()
        try:
            answers = Deadline.after(self.item_seconds).run(lambda: self._answers(task, all_prompts))
            how = {"cached": False, "milliseconds": round(1000 * (time.perf_counter() - started) / len(task))}
            return {
                i: results.answered(self.rubrics, one.kind, answers[i], cache_key=keys[i], **how)
                for i, one in task.items()
            }
        except Exception as error:
            return {
                i: results.failed(self.rubrics, one.kind, as_judge_error(error)) for i, one in task.items()
            }

    def _answers(self, task: Todo, all_prompts: list[Planned]) -> dict[int, Answers]:
        item_id, first = next(iter(task.items()))
        assert isinstance(first.item, Item)
        if first.kind == "duplication":
            from judgeboard.judges.rubric.duplication import find_duplication

            [dimension] = dimensions_of(self.rubrics, first.kind)
            found = find_duplication(
                self.judge, dimension, {one.prompt.name: one.prompt.text or "" for one in all_prompts}
            )
            return {i: found[one.prompt.name] for i, one in task.items()}
        if max(len(first.item.output or ""), len(first.item.prompt)) > MAX_TEXT_CHARACTERS:
            raise JudgeError(
                Cause.TOO_LONG, f"The output or its prompt is over {MAX_TEXT_CHARACTERS:,} characters."
            )
        if first.item.output == "":
            raise JudgeError(Cause.BAD_INPUT, "The output is blank, so there is nothing to judge.")
        return {item_id: judge_item(self.judge, self.rubrics.for_kind(first.kind), first.item)}


def _failure(finished: Mapping[int, ItemResult]) -> tuple[Cause | None, str]:
    provenance = next(iter(finished.values())).provenance
    return (Cause(provenance["cause"]), provenance["error"]) if "cause" in provenance else (None, "")
