"""Compare: what changed between two runs, and each dimension from run to run."""

import pandas as pd
import streamlit as st

from judgeboard.judges.rubric.cells import rubrics_of
from judgeboard.judges.rubric.rubrics import Rubrics
from judgeboard.judges.rubric.verdicts import compare_scorings, scorings_to_compare
from judgeboard.judges.stats.comparison import ALL_PROMPTS, Comparison, readable
from judgeboard.pages.charts.heatmap import difference_grid, heatmap
from judgeboard.pages.charts.profile import trend_chart
from judgeboard.pages.components import safe
from judgeboard.pages.components.frame import frame
from judgeboard.pages.components.markup import counted, muted, panel, strong, table, word_diff
from judgeboard.pages.components.paging import one_page, tabbed
from judgeboard.pages.components.plots import plot
from judgeboard.pages.components.run_choice import all_runs, choose_run, linked_choice
from judgeboard.storage.clinical.runs import StoredPrompt, commonest_wordings, load_captures, load_prompts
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
    before, after = scorings_to_compare(database, first, second)
    found, rubrics = (
        comparison(database, str(database.path), before, after),
        rubrics_of(database, after.rubric_digest),
    )
    count = len(found.regressions)
    verdict = (
        f"{counted(count, 'regression')} found."
        if count
        else "Cannot tell."
        if found.doubts
        else "No regression found."
    )
    safe.notice("\n".join([verdict, *found.doubts]), "bad" if count else "warn" if found.doubts else "good")
    safe.caption(f"{found.method} Judged by {after.judge}; people's scores are not used here.")
    views = {
        "Regressions": lambda: regressions(found, rubrics),
        "Differences": lambda: differences(found, rubrics),
        "Prompt changes": lambda: prompt_changes(database, before, after),
        "Trend": lambda: trends(database, after, rubrics),
    }
    tabbed(views)


@st.cache_resource(max_entries=8, show_spinner=False)
def comparison(_database: Database, path: str, before: Scoring, after: Scoring) -> Comparison:
    return compare_scorings(_database, before, after)


def regressions(found: Comparison, rubrics: Rubrics) -> None:
    overall = found.differences[found.differences.prompt_name == ALL_PROMPTS]
    for title, rows in (
        ("Regressions", readable(found.regressions)),
        ("All outputs together", readable(overall).drop(columns=["Prompt", "Why"])),
    ):
        listed = one_page(rows.replace({"Dimension": rubrics.titles()}).to_numpy().tolist(), 25, title)
        safe.show(strong(title), table(list(rows.columns), listed) if listed else muted("None."))


def differences(found: Comparison, rubrics: Rubrics) -> None:
    changes = found.differences
    ranked = pd.concat([found.regressions, changes.sort_values("difference")]).prompt_name.unique()
    names = one_page([name for name in ranked if name != ALL_PROMPTS], 20, "differences")
    for rubric in (rubrics.output_quality, rubrics.prompt_quality):
        grid = difference_grid(changes[changes.prompt_name.isin([ALL_PROMPTS, *names])], rubric)
        if not grid.empty:
            safe.show(
                strong(rubric.title),
                muted("After minus before: blue is better, orange is worse, and ⚠ is a regression."),
            )
            plot(heatmap, grid)


def prompt_changes(database: Database, before: Scoring, after: Scoring) -> None:
    old, new = (wordings(database, scoring) for scoring in (before, after))
    changed = [
        name
        for name in old | new
        if name not in old or name not in new or old[name].digest != new[name].digest
    ]
    if not changed:
        safe.notice("No prompt's text differs between these runs.")
    for name in one_page(changed, 10, "changes"):
        texts = [side[name].text if name in side else "" for side in (old, new)]
        gone = muted("It changed, but its text is not here: the run was imported, or retention removed it.")
        safe.show(panel(name, gone if None in texts else word_diff(texts[0] or "", texts[1] or "")))


def wordings(database: Database, scoring: Scoring) -> dict[str, StoredPrompt]:
    return commonest_wordings(load_prompts(database, scoring.run_id), load_captures(database, scoring.run_id))


def trends(database: Database, scoring: Scoring, rubrics: Rubrics) -> None:
    ordered = (rubrics.output_quality, rubrics.prompt_quality)
    names = {
        f"{rubric.name}.{one.id}": f"{rubric.title}: {one.title}"
        for rubric in ordered
        for one in rubric.dimensions
    }
    left, right = st.columns([4, 1])
    with left:
        rubric, dimension = linked_choice("Dimension", "trend", names, default=1).split(".")
    with right:
        span = linked_choice("Runs", "span", SPANS)
    latest = None if span == "all" else int(span)
    runs = pd.DataFrame(trend(database, rubric, dimension, sample=scoring.sample, latest=latest))
    if runs.empty:
        safe.notice("No finished run has this dimension.")
        return
    plot(trend_chart, runs.assign(judge=runs.judge + ", rubric " + runs.rubric_digest.str[:6]))
    safe.caption(
        f"{counted(len(runs), 'run')}; each judge and rubric has its own line. Left out of the means: "
        f"{runs.not_scored.sum():,} unscored and {runs.errors.sum():,} errors."
    )


frame("compare", draw)
