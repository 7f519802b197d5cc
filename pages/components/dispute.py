"""What a record was and what became of it, as HTML, and the dispute record that prints the whole case."""

from collections.abc import Sequence

from markupsafe import Markup

from judgeboard.judges.gate.provenance import Provenance, kind_of
from judgeboard.judges.gate.result import GateResult
from judgeboard.pages.components import case_view, grounds_view
from judgeboard.pages.components.markup import box, moment, muted, pill, stylesheet, table
from judgeboard.storage.payments.actions import Action
from judgeboard.storage.payments.records import Record

_PAGE = Markup(
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Dispute record {id}</title>'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">{style}"
    '<body style="font: 14px/1.45 sans-serif; max-width: 60em; margin: 2em auto; print-color-adjust: exact">'
    "<h1>Dispute record</h1>{facts}<p>Recorded at {exact}. {statement}</p>{lead}{sections}</body></html>"
)
_DELIVERY = {
    "caller_left": "The caller had gone, so the answer was not returned.",
    "collected": "The caller asked again, and was given the answer.",
}


def facts(record: Record) -> Markup:
    parts = [
        moment(record.created_at),
        f"id {record.id}",
        record.reference
        and f"{'caller' if record.origin == 'live' else 'case'}'s reference {record.reference}",
        record.customer and f"customer {record.customer}",
    ]
    return box("row", pill(kind_of(record)), muted(" · ".join(filter(None, parts))))


def erasure(record: Record) -> Markup:
    why = "at the end of its retention period" if record.erased_for == "age" else "on request"
    words = (
        f"The text of this case was erased on {moment(record.erased_at or '')}, {why}. "
        "Its outcome, verdicts, models and times are kept."
    )
    return box("stack", box("notice text plain", words), box("row", case_view.outcome_pill(record.outcome)))


def judged_text(stage_index: int) -> str:
    return "draft" if stage_index == 1 else "rewrite"


def history(actions: Sequence[Action]) -> Markup:
    rows = ([moment(action.created_at), action.person, _what_was_done(action)] for action in actions)
    return table(["When", "Who (self-declared)", "What"], rows) if actions else Markup()


def _what_was_done(action: Action) -> str:
    detail = action.detail
    if action.action == "marked":
        return f"Marked the verdict on the {judged_text(detail['stage'])} {'right' if detail['right'] else 'wrong'}."
    if action.action == "retried":
        return f"Retried it after an outage (record {detail['check']})."
    if action.action in _DELIVERY:
        return _DELIVERY[action.action]
    checked = (
        f"judged {detail['verdict']} (record {detail['check']})" if detail.get("check") else "not judged"
    )
    return f"Closed it with this answer, {checked}:\n{detail['answer'] or '(erased)'}"


def reuses(records: Sequence[Record]) -> Markup:
    rows = (
        [
            moment(one.created_at),
            kind_of(one),
            case_view.verdict_pill(GateResult.from_json(one.result).evaluation.verdict),
            one.id,
        ]
        for one in records
    )
    return table(["When", "Judged again as a", "Verdict", "Id"], rows) if records else Markup()


def dispute_record(story: Provenance, console: str) -> bytes:
    """A page that stands alone and prints. `console` is the address under which the Audit page is served."""
    record, result = story.record, GateResult.from_json(story.record.result)
    if record.erased_at:
        sections = {"What is left": erasure(record)}
    else:
        ending = "what was returned to the caller" if story.returned else "how it ended"
        sections = {
            f"What was drafted, what was wrong, and {ending}": case_view.panels(
                record.question, record.grounds, result, result.judge_accuracy, unfolded=True
            ),
            "The source that it was judged against": grounds_view.sources(
                record.grounds, result.evaluation.findings
            ),
        }
    sections |= {
        "Every step": case_view.trail(result, erased=bool(record.erased_at)),
        "What happened afterwards": history(story.actions) + reuses(story.reuses),
    }
    lead = story.live and Markup(
        '<p>For what the customer was told, see the live case <a href="{0}/audit?case={1}">{1}</a>, of {2}.</p>'
    ).format(console, story.live.id, moment(story.live.created_at))
    return _PAGE.format(
        id=record.id,
        style=stylesheet(),
        facts=facts(record),
        exact=record.created_at,
        statement=story.statement,
        lead=lead or "",
        sections=Markup().join(
            Markup("<h2>{}</h2>{}").format(*section) for section in sections.items() if section[1]
        ),
    ).encode()
