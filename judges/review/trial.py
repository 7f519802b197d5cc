"""Trying an edited prompt: one section is written again for a few patients, as a run of its own, and scored."""

from dataclasses import dataclass, replace

from judgeboard.judges import settings, specs
from judgeboard.judges.batch import Progress
from judgeboard.judges.deadline import Deadline
from judgeboard.judges.errors import JudgeError
from judgeboard.judges.providers.model import Model
from judgeboard.judges.providers.prompts import fence, instructions
from judgeboard.judges.providers.replies import Shape
from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.pipeline import run_claimed
from judgeboard.judges.rubric.plan import plan_run
from judgeboard.judges.rubric.runner import Runner, Tally
from judgeboard.storage.clinical import trials
from judgeboard.storage.clinical.runs import load_captures, store_run
from judgeboard.storage.clinical.scorings import Scoring, list_scorings, open_scoring
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.jobs import WorkLeftUndone
from judgeboard.storage.limits import checked_text

_MAX_TOKENS = 1024


@dataclass(frozen=True)
class Trial:
    """A job's parameters, so it holds ids and no clinical text."""

    run: str
    """The trial's own run id."""
    scoring_id: int
    prompt_name: str
    wording: str
    """The digest of the edited prompt."""
    cases: list[str]
    generator: str


class _Section(Shape):
    may_quote = True
    answer: str


def plan_trial(
    database: Database, scoring: Scoring, prompt_name: str, text: str, cases: list[str], generator: str | None
) -> Trial:
    """Refuses an unfit generator or judge before anything is stored. The same request gives the same run id."""
    if not (text := checked_text(text, "The prompt").strip()):
        raise InputError("The prompt is blank.")
    if not cases:
        raise InputError("Choose at least one patient.")
    if not generator or specs.is_builtin(generator := specs.judge_name(generator)) or "," in generator:
        raise InputError("Choose one language model to write the section, such as ollama:llama3.3.")
    specs.model(generator).version(clinical=True)
    specs.gate_judge_version(scoring.judge, clinical=True)
    wording = trials.keep_wording(database, text)
    identity = database.digest(scoring.id, prompt_name, wording, sorted(cases), generator)
    return Trial(
        f"{scoring.run_name[:150]} trial {identity[:6]}", scoring.id, prompt_name, wording, cases, generator
    )


def run_trial(database: Database, trial: Trial, progress: Progress) -> str:
    """Running it again resumes it. The rest of each report is copied, since a risk is judged against all of it."""
    if not (found := list_scorings(database, id=trial.scoring_id)):
        raise InputError("The run that this trial started from has been deleted.")
    source, text = found[0], trials.kept_wording(database, trial.wording)
    rubrics, writer = rubrics_of(database, source.rubric_digest), specs.model(trial.generator)
    runner = Runner.configured(database, source.judge, rubrics, None, progress)
    version, inventory = runner.judge.version(), trials.frozen_inventory(database, source.run_id)
    faults: list[str] = []
    with run_claimed(database, trial.run, wait=True):
        run = store_run(database, trial.run, inventory, [], sample=source.sample)
        trials.mark_as_trial(database, run.id)
        written = {capture.case for capture in load_captures(database, run.id)}
        for done, case in enumerate(trial.cases):
            progress(done, len(trial.cases))
            try:
                if case not in written:
                    _rewrite(database, trial, source, case, text, writer)
            except (JudgeError, InputError) as error:
                faults.append(f"Case {case} was left out. {error}")
        if len(faults) == len(trial.cases):
            raise InputError("\n".join(faults))
        with database.write() as connection:
            rubric = (source.rubric_digest, rubrics.model_dump_json())
            scoring = open_scoring(connection, run.id, runner.judge.name, version, rubric)
        runner.score(
            scoring, plan_run(database, run.id, rubrics), tally := Tally(), use_cache=True, down=None
        )
    if faults := faults + [f"{count} errors: {message}" for message, count in tally.errors.items()]:
        raise WorkLeftUndone("\n".join(faults))
    return f"{trial.prompt_name} was written again by {trial.generator}, and scored."


def _rewrite(database: Database, trial: Trial, source: Scoring, case: str, text: str, writer: Model) -> None:
    report = trials.captures_of(database, source.run_id, case)
    outputs = {
        capture.transcript: _write(writer, text, capture.transcript)
        for capture, _ in report
        if capture.prompt_name == trial.prompt_name and capture.transcript
    }
    # Read again, so that a patient who was erased while the model wrote is not stored anew.
    if not outputs or report != trials.captures_of(database, source.run_id, case):
        raise InputError("Its transcript is not here.")
    copies = (
        # The original's time is kept, so that retention removes the copy with it.
        (replace(capture, output=outputs[capture.transcript], prompt_text=text), captured_at)
        if capture.prompt_name == trial.prompt_name and capture.transcript
        else (capture, captured_at)
        for capture, captured_at in report
    )
    store_run(database, trial.run, [], copies, sample=source.sample)


def _write(writer: Model, prompt: str, transcript: str) -> str:
    asked = f"{prompt.replace('{transcript}', 'the transcript below')}\n\n{fence(transcript=transcript)}"
    return Deadline.after(settings.item_timeout()).run(
        lambda: writer.ask(
            instructions("section_writer"), asked, _Section, max_tokens=_MAX_TOKENS, clinical=True
        ).answer.answer.strip()
    )
