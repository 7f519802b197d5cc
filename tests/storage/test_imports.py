import pytest

from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.judges.rubric.scores_file import Entry
from judgeboard.storage.clinical.imports import import_run
from judgeboard.storage.clinical.runs import list_runs
from tests.support.reviewing import cells_of


def test_an_import_that_stops_halfway_shows_nothing_and_can_be_run_again(database):
    rubrics = load_rubrics()
    same = {"rubric": "output_quality", "prompt_name": "Mood", "dimension": "privacy", "status": "scored"}
    entries = [Entry(**same, case=f"c{number}", score=5).model_dump() for number in range(30)]
    about = (database, "theirs", ("judge", "1"), (rubrics.digest, rubrics.model_dump_json()))
    with pytest.raises(KeyError):
        import_run(*about, [*entries, {}], sample=False)
    assert list_runs(database) == []
    assert import_run(*about, entries, sample=False).run_name == "theirs"
    assert list(cells_of(database, "theirs").score.dropna()) == [5] * 30
    with database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM scores").scalar() == 30
