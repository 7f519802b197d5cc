"""The check that runs beside every judge: a figure must be in the source, or follow from it."""

from judgeboard.judges.builtin.gate.figure_mentions import trace_figures
from judgeboard.judges.gate.verdict import Case, Finding

_CHECKED_KINDS = {"money", "percent", "period"}


def unsupported_figures(case: Case) -> list[Finding]:
    """Amounts and periods that the draft asserts, and that the source neither states nor implies."""
    missing = [
        one.figure for one in trace_figures(case) if one.is_missing and one.figure.kind in _CHECKED_KINDS
    ]
    if not missing:
        return []
    # Most drafts never get this far, and a cold start should not pay for the patterns that the rest needs.
    from judgeboard.judges.builtin.gate.figure_findings import asserted_findings

    return asserted_findings(case, missing)
