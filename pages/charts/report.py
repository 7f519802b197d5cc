"""A run's exports, among them the dashboard: one HTML file with no clinical text, which needs no network."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from inspect import getfile
from pathlib import Path
from typing import Any

from judgeboard.judges.rubric.cells import load_cells, rubrics_of
from judgeboard.judges.rubric.scores_file import scores_json, scores_path, scores_sheet
from judgeboard.pages.charts.key import KEY
from judgeboard.storage.cache import kept
from judgeboard.storage.capture import write_private_file
from judgeboard.storage.clinical.cells import cell_rows
from judgeboard.storage.clinical.reviews import standing_reviews
from judgeboard.storage.clinical.runs import list_runs
from judgeboard.storage.clinical.scorings import Scoring, list_scorings
from judgeboard.storage.database import Database

DASHBOARD = "rubric_dashboard.html"
_RECENT_RUNS = 7
_DRAWING_CODE = [*sorted(Path(__file__).parent.glob("*.py")), Path(getfile(load_cells))]


def export(database: Database, scorings: Sequence[Scoring], file_format: str) -> bytes:
    if file_format == "html":
        return _dashboard(database, scorings)
    return (
        scores_json(database, scorings[0])
        if file_format == "json"
        else scores_sheet(database, scorings[0], file_format)
    )


def export_name(scoring: Scoring, file_format: str) -> str:
    return (
        DASHBOARD if file_format == "html" else f"{scores_path(Path(), scoring.run_name).stem}.{file_format}"
    )


def refresh_dashboard(database: Database, staging: Path) -> None:
    runs = list_runs(database, sample=False)[:_RECENT_RUNS]
    scorings = [scoring for run in runs for scoring in list_scorings(database, run_id=run.id)[:1]]
    write_private_file(staging / "dashboard" / DASHBOARD, _dashboard(database, scorings))


def _dashboard(database: Database, scorings: Sequence[Scoring]) -> bytes:
    from jinja2 import Environment

    template = Environment(autoescape=True).from_string(
        Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    )
    runs = [_run(database, scoring) for scoring in scorings]
    library = kept(database.home, "vega", version("vl-convert-python"), _bundle_vega)
    return template.render(runs=runs, key=KEY, library=library).encode()


def _bundle_vega() -> str:
    """It takes 2 s and 130 MB."""
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]  # Its stub wrongly requires a snippet.


def _run(database: Database, scoring: Scoring) -> dict[str, Any]:
    """A run is drawn again only when it has changed, so pandas and Altair are often not even loaded."""
    inputs = (
        # An install from git changes the code without changing the version.
        [version("judgeboard"), *(path.read_bytes() for path in _DRAWING_CODE)],
        scoring.rubric_digest,
        [tuple(row) for row in cell_rows(database, scoring.id)],
        [review.id for review in standing_reviews(database, sample=scoring.sample, scoring_id=scoring.id)],
    )
    drawn: dict[str, Any] = json.loads(
        kept(database.home, f"charts-{scoring.id}", inputs, lambda: _draw(database, scoring))
    )
    return drawn | {
        "name": scoring.run_name + " (recorded sample)" * scoring.sample,
        "about": f"Judged by {scoring.judge} on {scoring.updated_at[:10]}. Patients: {drawn['patients']}.",
    }


def _draw(database: Database, scoring: Scoring) -> str:
    from judgeboard.pages.charts.heatmap import heatmap, score_grid
    from judgeboard.pages.charts.palette import spec_of
    from judgeboard.pages.charts.profile import bars, dimension_profile, radar

    cells = load_cells(database, scoring)
    charts: list[dict[str, Any] | None] = []
    for _, rubric in rubrics_of(database, scoring.rubric_digest):
        grid, profile = score_grid(cells, rubric), dimension_profile(cells, rubric)
        charts += [None] * 3 if grid.empty else map(spec_of, (heatmap(grid), bars(profile), radar(profile)))
    return json.dumps({"patients": cells.case.nunique(), "charts": charts})
