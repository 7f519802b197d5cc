"""The veto on figures that runs beside every judge, and the doubts that it leaves to the judge."""

from collections.abc import Iterator

from judgeboard.judges.gate.applicable import Rivals
from judgeboard.judges.gate.figure_standing import trace_figures
from judgeboard.judges.gate.verdict import Case, Finding

_MOST_REPORTED = 20


def wrong_figures(case: Case) -> Iterator[Finding]:
    """Amounts, rates and periods that the draft asserts, and that nothing in the case gives or adds up to."""
    # A question may try out a figure, so it is the judge's to weigh.
    missing = [
        one for one in trace_figures(case) if one.standing == "missing" and one.passage.text[-1] != "?"
    ]
    if not missing:
        return
    rivals = Rivals(case)
    for mention in missing[:_MOST_REPORTED]:
        quote, right = case.draft[slice(*mention.span)], rivals.applicable(mention)
        if right is None:
            reason = f"The draft says {mention.quote}, which is not in the source."
            yield Finding("unsupported", quote, mention.span, reason)
        else:
            reason = f"The draft says {mention.quote}, but the source says {right.quote}."
            passage = case.grounds.text[slice(*right.passage.span)]
            yield Finding("contradicted", quote, mention.span, reason, passage, right.passage.span)


def doubtful_figures(case: Case) -> list[str]:
    """Those that the source does not state. A sum may reach one by chance, so none is taken as supported."""
    unstated = (one.quote for one in trace_figures(case) if one.standing not in ("stated", "idiom"))
    return list(dict.fromkeys(unstated))[:_MOST_REPORTED]
