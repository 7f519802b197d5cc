"""A case's conversation, sources and transaction as HTML."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from judgeboard.judges.gate.verdict import Finding
from judgeboard.pages.components.markup import box, counted, folded, highlighted, muted, pill, strong, text
from judgeboard.storage.payments.grounds import Grounds, Source, Turn

SPEAKERS = {"user": "Customer", "assistant": "Assistant"}
_TURNS_IN_VIEW = 2


def conversation(history: Sequence[Turn], question: str, *, unfolded: bool = False) -> Markup:
    """The last turns stay in view, since a short question or answer means nothing without them."""
    turns = [box("muted", _said(turn)) for turn in history]
    earlier = [] if unfolded else turns[:-_TURNS_IN_VIEW]
    return box(
        "stack",
        folded(counted(len(earlier), "earlier turn"), box("stack", *earlier)) if earlier else "",
        *turns[len(earlier) :],
        _said(Turn("user", question)) if question else "",
    )


def _said(turn: Turn) -> Markup:
    return text(Markup("{} {}").format(strong(f"{SPEAKERS[turn.role]}:"), turn.content))


def label(source: Source) -> Markup:
    named = ", ".join(filter(None, [source.title, source.version and f"version {source.version}"]))
    return muted(named) + (pill("Internal: never tell the customer", "warn") if source.internal else "")


def label_at(grounds: Grounds, offset: int) -> Markup:
    """Of the source that holds this offset into `grounds.text`."""
    index = max(bisect_right(grounds.starts, offset) - 1, 0)
    return label(grounds.sources[index]) if index < len(grounds.sources) else muted("The transaction")


def sources(grounds: Grounds, findings: Iterable[Finding] = ()) -> Markup:
    spans = [finding.passage_span for finding in findings if finding.passage_span]
    several = len(grounds.sources) > 1
    parts = [
        (f"Source {number}" if several else "Policy", label(source), source.text)
        for number, source in enumerate(grounds.sources, 1)
    ]
    shown = []
    for (heading, labels, whole), start in zip(
        [*parts, ("Transaction", Markup(), grounds.transaction)], grounds.starts, strict=True
    ):
        within = [(max(a - start, 0), b - start) for a, b in spans if a < start + len(whole) and b > start]
        if whole.strip():
            shown.append(
                box("", box("row", box("label", heading), labels), highlighted(whole, within, "source"))
            )
    return box("stack", *shown) if shown else muted("There was no source.")
