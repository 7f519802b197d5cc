"""Compare: what changed between two runs, and each dimension from run to run."""

from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from markupsafe import Markup

from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.links import runs_query
from judgeboard.judges.rubric.prompt_changes import PromptChanges, prompt_changes
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.verdicts import compare_scorings, scorings_to_compare
from judgeboard.judges.stats.comparison import ALL_PROMPTS, Comparison
from judgeboard.judges.stats.readable import readable
from judgeboard.pages.charts.heatmap import difference_grid, heatmap
from judgeboard.pages.charts.profile import trend_chart
from judgeboard.pages.components import safe
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import Tone, counted, muted, panel, strong, table, word_diff
from judgeboard.pages.components.paging import one_page, tabbed
from judgeboard.pages.components.plots import plot
from judgeboard.pages.components.run_choice import (
    all_runs,
    cells_of,
    choose_run,
    linked_choice,
    say_what_is_gone,
)
from judgeboard.storage.clinical.score import rubric_of
from judgeboard.storage.clinical.scorings import Scoring, trend
from judgeboard.storage.database import Database

SPANS = {"30": "Latest 30", "100": "Latest 100", "all": "All"}


def draw(database: Database) -> None:
    if not (runs := all_runs(database)):
        return
    left, right = st.columns(2)
    with left:
        first = choose_run(runs, "Before", "before", default=1)
    with right:
        second = choose_run(runs, "After", "after")
    if first == second:
        safe.notice("Choose two different runs.")
        return
    for run in (first, second):
        say_what_is_gone(database, run)
    before, after = scorings_to_compare(database, first, second)
    found = comparison(database, before, after)
    rubrics = rubrics_of(database, after.rubric_digest)
    tone: Tone = "bad" if len(found.regressions) else "warn" if found.doubts or found.critical[1] else "good"
    safe.notice("\n".join(found.verdict), tone)
    safe.caption(
        f"{found.method} The scores are those of {after.judge}, since people check different cells in each run."
    )
    views = {
        "Regressions": lambda: regressions(found, rubrics, before, after),
        "Differences": lambda: differences(found, rubrics),
        "Prompt changes": lambda: wording_changes(prompt_changes(database, first, second)),
        "Trend": lambda: trends(database, after, rubrics),
    }
    tabbed(views)


def comparison(database: Database, before: Scoring, after: Scoring) -> Comparison:
    """Most of what reviewers save changes no finding, so it leaves the comparison as it was."""
    cells = [cells_of(database, scoring) for scoring in (before, after)]
    findings = [
        one.loc[one.alarm, ["item_id", "dimension", "finding", "person_checks"]].to_csv() for one in cells
    ]
    return _compared(str(database.path), before, after, findings, cells)


@st.cache_resource(max_entries=8, show_spinner=False)
def _compared(
    path: str, before: Scoring, after: Scoring, findings: list[str], _cells: list[pd.DataFrame]
) -> Comparison:
    return compare_scorings(before, after, *_cells)


def regressions(found: Comparison, rubrics: Rubrics, before: Scoring, after: Scoring) -> None:
    titles = {"Dimension": rubrics.titles()}
    if not found.regressions.empty:
        shown = found.regressions.iloc[list(one_page(range(len(found.regressions)), 25, "regressions"))]
        rows = readable(shown).replace(titles).drop(columns="Change")
        links = [evidence_links(row, before, after) for row in shown.to_dict("records")]
        listed = ([*row, link] for row, link in zip(rows.to_numpy().tolist(), links, strict=True))
        safe.show(table([*rows.columns, "Evidence"], listed))
    overall = readable(found.differences[found.differences.prompt_name == ALL_PROMPTS])
    if not overall.empty:
        rows = overall.replace(titles).drop(columns=["Prompt", "Case", "Why"])
        safe.show(strong("All outputs together"), table(list(rows.columns), rows.to_numpy().tolist()))


def evidence_links(row: dict[Any, Any], before: Scoring, after: Scoring) -> Markup:
    """Each opens in a new tab, so that the list keeps its place."""
    return Markup(" · ").join(
        Markup('<a href="runs?{}" target="_blank" style="color: inherit">{}</a>').format(
            urlencode(runs_query(scoring, row[f"item_{side}"], row["dimension"])), side.title()
        )
        for side, scoring in (("after", after), ("before", before))
        if row[f"item_{side}"]
    )


def differences(found: Comparison, rubrics: Rubrics) -> None:
    changes = found.differences
    ranked = pd.concat([found.regressions, changes.sort_values("difference")]).prompt_name.unique()
    names = one_page([name for name in ranked if name != ALL_PROMPTS], 20, "differences")
    for rubric in rubrics.in_order():
        grid = difference_grid(changes[changes.prompt_name.isin([ALL_PROMPTS, *names])], rubric)
        if not grid.empty:
            safe.show(
                strong(rubric.title),
                muted("After minus before: blue is better, orange is worse, and ⚠ is a regression."),
            )
            plot(heatmap, grid)


def wording_changes(found: PromptChanges) -> None:
    if found.unknown:
        safe.notice(
            f"Cannot tell whether these changed: {', '.join(found.unknown)}. "
            "One of the runs was imported without their text, or never captured it.",
            "warn",
        )
    elif not found.changed:
        safe.notice("No prompt's text differs between these runs.")
    for change in one_page(found.changed, 10, "changes"):
        if change.before is None or change.after is None:
            shown = muted("Its text is not here: the run was imported, or retention removed it.")
        else:
            shown = word_diff(change.before, change.after)
        safe.show(panel(change.name, muted(change.note), shown))


def trends(database: Database, scoring: Scoring, rubrics: Rubrics) -> None:
    names = {
        f"{rubric.name}.{one.id}": f"{rubric.title}: {one.title}"
        for rubric in rubrics.in_order()
        for one in rubric.dimensions
    }
    left, right = st.columns([4, 1])
    with left:
        rubric, dimension = linked_choice("Dimension", "trend", names, default=1).split(".")
    with right:
        span = linked_choice("Runs", "span", SPANS)
    latest = None if span == "all" else int(span)
    runs = pd.DataFrame(
        trend(
            database,
            rubric_of(rubrics.named(rubric).subject),
            dimension,
            sample=scoring.sample,
            latest=latest,
        )
    )
    if runs.empty:
        safe.notice("No finished run has this dimension.")
        return
    plot(trend_chart, runs.assign(judge=runs.judge + ", rubric " + runs.rubric_digest.str[:6]))
    safe.caption(
        f"{counted(len(runs), 'run')}; each judge and rubric has its own line. Left out of the means: "
        f"{runs.not_scored.sum():,} unscored and {runs.errors.sum():,} errors."
    )


frame("compare", draw)
