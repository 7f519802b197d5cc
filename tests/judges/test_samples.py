import json

from judgeboard.judges import samples
from judgeboard.judges.calibration.standing import standing_of
from judgeboard.judges.gate.scenarios import shipped_scenarios
from judgeboard.judges.rubric.rubrics import Rubrics, load_rubrics
from judgeboard.storage.chain import verify
from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.clinical.scorings import trend
from judgeboard.storage.payments.search import Search, daily_totals, find_records
from tests.support.reviewing import cells_of, clear_queue


def test_the_recording_is_of_todays_scenarios_and_rubrics():
    """If this fails, run `judgeboard samples rebuild`."""
    assert Rubrics.model_validate(json.loads(samples.RECORDING.read_text())["rubrics"]) == load_rubrics()
    recorded = samples.recorded_results()
    assert [(one.draft, one.outcome) for one in recorded.values()] == [
        (one.draft, one.expected) for one in shipped_scenarios()
    ]


def test_the_shipped_miss_rate_is_of_todays_built_in_judge():
    """If this fails, run `python -m benchmarks.grounding DATA bank airline mtrag`."""
    assert "realistic support drafts" in standing_of("builtin").sentence


def test_the_samples_show_their_planted_faults(database):
    samples.offer_samples(database)
    cells = cells_of(database, "sample-before")
    assert {"no_hallucination", "risk_documentation"} <= set(cells.dimension[cells.critical])
    assert {"privacy", "clinical_tone"} <= set(cells.dimension[cells.score < 5])


def test_samples_stay_out_of_real_figures_and_stay_removed(database):
    samples.offer_samples(database)
    clear_queue(database, "sample-after", note="Seen.")
    assert (
        trend(database, "output_quality", "privacy", sample=False)
        == daily_totals(database, Search("live"))
        == []
    )
    assert len(find_records(database, Search(text="goodwill"), 9)) == 1
    samples.remove_samples(database)
    samples.offer_samples(database)
    assert list_runs(database) == find_records(database, Search(), 9) == []
    assert (verify(database).records, verify(database).fault) == (0, None)
