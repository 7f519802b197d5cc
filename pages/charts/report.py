"""A run's exports, among them the board's report: one HTML file with no clinical text, which needs no network."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from inspect import getfile
from pathlib import Path
from typing import Any

from judgeboard.judges.calibration.rubric_standing import rubric_standing
from judgeboard.judges.rubric.cells import load_cells, rubrics_of
from judgeboard.judges.rubric.pipeline import staging_folders
from judgeboard.judges.rubric.scores_file import scores_json, scores_path, scores_sheet
from judgeboard.pages.charts import board
from judgeboard.pages.charts.key import KEY
from judgeboard.storage.cache import kept
from judgeboard.storage.capture import write_private_file
from judgeboard.storage.clinical.cells import cell_rows, count_outputs
from judgeboard.storage.clinical.history import latest_scorings
from judgeboard.storage.clinical.reviews import standing_reviews
from judgeboard.storage.clinical.scorings import Scoring
from judgeboard.storage.clinical.sign_offs import latest_sign_off
from judgeboard.storage.database import Database

DASHBOARD = "rubric_dashboard.html"
_RECENT_RUNS = 7
_DRAWING_CODE = [
    *sorted(Path(__file__).parent.glob("*.py")),
    *sorted(Path(getfile(load_cells)).parent.glob("*.py")),
    Path(__file__).parents[1] / "components" / "sign_off.py",
]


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
    scorings = latest_scorings(database, _RECENT_RUNS, sample=False)
    write_private_file(staging / "dashboard" / DASHBOARD, _dashboard(database, scorings))


def refresh_dashboards(database: Database, staging: Path) -> None:
    """Every one that there is, so that none goes on showing a deleted run."""
    for folder in staging_folders(database, staging):
        if (folder / "dashboard" / DASHBOARD).exists():
            refresh_dashboard(database, folder)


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
        count_outputs(database, scoring.run_id),
        latest_sign_off(database, scoring.id),
    )
    drawn: dict[str, Any] = json.loads(
        kept(database.home, f"charts-{scoring.id}", inputs, lambda: _draw(database, scoring))
    )
    return drawn | {
        "name": scoring.run_name + " (recorded sample)" * scoring.sample,
        "scoring": scoring,
        "accuracy": rubric_standing(database, scoring),
        "trend": board.trend(database, scoring),
    }


def _draw(database: Database, scoring: Scoring) -> str:
    from judgeboard.pages.charts.heatmap import heatmap, score_grid
    from judgeboard.pages.charts.palette import spec_of
    from judgeboard.pages.charts.profile import bars, dimension_profile, radar

    cells = load_cells(database, scoring)
    charts: list[dict[str, Any]] = []
    rubrics = []
    for rubric in rubrics_of(database, scoring.rubric_digest).in_order():
        grid, profile = score_grid(cells, rubric), dimension_profile(cells, rubric)
        rubrics.append((rubric.title, not grid.empty))
        charts += [] if grid.empty else map(spec_of, (heatmap(grid), bars(profile), radar(profile)))
    return json.dumps(
        {"rubrics": rubrics, "charts": charts, **board.findings_and_review(database, scoring, cells)}
    )
