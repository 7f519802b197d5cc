"""The reader's two panes as HTML. A "stop" is something the cursor can rest on; `reader.js` gives it behaviour."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from judgeboard.judges.review.bearing import Transcript
from judgeboard.judges.review.questions import choices_for, question_on
from judgeboard.judges.review.reading import Cell, Reading, Section
from judgeboard.judges.rubric.opinions import in_force
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.sentences import split_sentences
from judgeboard.pages.components import evidence
from judgeboard.pages.components.markup import box, folded, muted, pill, strong, tag, text

Place = tuple[str, Span]
"""Which text some words are in, and where."""
GONE = "Retention or erasure has removed this text."
_ANSWERS = {"failed": "Failed", "not_applicable": "Does not apply", "could_not_tell": "Cannot tell"}


def button(label: str, action: str, key: str = "", **data: object) -> Markup:
    shortcut = tag("kbd", "", key) if key else None
    return tag("button", "", label, shortcut, type="button", data_do=action, **data)


class Panes:
    """With `asked`, the reading is blind: nothing that the judge or a colleague said is in the HTML."""

    def __init__(self, reading: Reading, asked: Callable[[Cell], bool] | None) -> None:
        self._reading, self._asked = reading, asked
        spoken = dict.fromkeys(filter(None, (section.texts.transcript for section in reading.sections)))
        self._transcripts = {words: (number, Transcript(words)) for number, words in enumerate(spoken)}

    def transcript(self) -> Markup:
        if not self._transcripts:
            return muted("No transcript was captured." if self._reading.readable else GONE)
        parts = []
        for words, (number, transcript) in self._transcripts.items():
            sections = [one for one in self._reading.sections if one.texts.transcript == words]
            if len(self._transcripts) > 1:
                parts.append(box("label", "Given for " + ", ".join(one.name for one in sections)))
            faults = [place for section in sections for place in self._faults(section.cells)]
            for speaker, turn in groupby(enumerate(transcript.lines), lambda line: line[1].speaker):
                lines = (
                    _stop(line.text, ("transcript", line.span), faults, id=f"line-{number}-{n}") + " "
                    for n, line in turn
                )
                name = tag("b", "speaker", f"{speaker} ") if speaker else None
                parts.append(tag("p", "turn", name, *lines, data_transcript=number))
        return Markup().join(parts)

    def report(self) -> Markup:
        return Markup().join(map(self._section, self._reading.sections))

    def _section(self, section: Section) -> Markup:
        number, _ = self._transcripts.get(section.texts.transcript or "", (None, None))
        readable = section.body is not None
        tick = button("Read", "read", "Space") if self._asked and readable else None
        prompt = None if section.is_prompt or not readable else section.texts.prompt
        return tag(
            "section",
            "section stack" + " prompt" * section.is_prompt,
            tag("div", "stop heading row", strong(section.name), *self._scores(section), tick),
            text(Markup().join(self._statements(section))) if readable else muted(GONE),
            box("marks row"),
            folded("Its prompt", muted(prompt)) if prompt else None,
            *(self._checklists(section) if self._asked else self._findings(section)),
            data_section=section.id if readable else None,
            data_name=section.name,
            data_transcript=number,
            data_whole_report="" if section.cells[0].facts["whole_report"] else None,
        )

    def _statements(self, section: Section) -> Iterator[Markup | str]:
        body, position, faults = section.body or "", 0, self._faults(section.cells)
        number, transcript = self._transcripts.get(section.texts.transcript or "", (0, None))
        for start, end in split_sentences(body):
            found = transcript.bearing_on(body[start:end]) if transcript else None
            lines = None if found is None else " ".join(f"line-{number}-{n}" for n in found)
            place = ("prompt" if section.is_prompt else "output", (start, end))
            yield from (body[position:start], _stop(body[start:end], place, faults, data_lines=lines))
            position = end
        yield body[position:] if body else muted("This section is blank.")

    def _scores(self, section: Section) -> Iterator[Markup]:
        if not self._asked and section.cells[0].facts["unjudged"]:
            yield pill("Not judged", "warn")
        for cell in () if self._asked else section.cells:
            if cell.dimension.safety and cell.facts["shown"] >= 1:
                yield evidence.score_pill(cell.dimension.title, cell.facts["shown"])

    def _checklists(self, section: Section) -> Iterator[Markup]:
        """The checks that this reading decides, beyond those that every reading does."""
        for cell in section.cells:
            if self._asked and self._asked(cell) and not cell.always_checked:
                rows = (
                    box(
                        "check",
                        muted(strong(f"{evidence.check_name(check.id)}. ") + check.text),
                        *(
                            button(label, "tick", data_check=check.id, data_answer=a)
                            for a, label in _ANSWERS.items()
                        ),
                    )
                    for check in cell.dimension.checks
                )
                yield tag("div", "stop card stack", box("label", f"Check for: {cell.dimension.title}"), *rows)

    def _findings(self, section: Section) -> Iterator[Markup]:
        number, transcript = self._transcripts.get(section.texts.transcript or "", (0, None))
        for cell in filter(is_finding, section.cells):
            facts, question, places = cell.facts, question_on(cell), self._faults([cell])
            answers = evidence.answers_of(facts, cell.evidence, cell.dimension)
            views = box(
                "stack",
                evidence.judges_view(facts, cell.dimension, answers),
                evidence.peoples_view(cell.history, cell.dimension),
            )
            choices = [
                button(choice.label, "answer", str(n), data_choice=choice.id)
                for n, choice in enumerate(choices_for(cell) if question else (), 1)
            ]
            lines = (
                f"line-{number}-{n}"
                for n, line in enumerate(transcript.lines if transcript else ())
                if _overlaps(("transcript", line.span), places)
            )
            title = strong(cell.title) + " " + evidence.score_pill("Stands", facts["shown"])
            parts = [box("", title, muted(question)), box("row", *choices), views]
            yield tag(
                "div",
                "stop card stack" + " question" * bool(question),
                *(parts if question or facts["alarm"] else [folded(title, views)]),
                data_cell=cell.id,
                data_lines=" ".join(lines) or None,
            )

    def _faults(self, cells: Iterable[Cell]) -> list[Place]:
        """The words that the judge quoted for a failed check, and those that people marked."""
        places: list[Place] = []
        for cell in () if self._asked else filter(is_finding, cells):
            if cell.facts["finding"] != "overturned":
                for answer in evidence.answers_of(cell.facts, cell.evidence, cell.dimension).values():
                    quotes = answer.quotes if answer.answer == "failed" else ()
                    places += [(quote.source, quote.span) for quote in quotes if quote.span]
            for review in in_force(cell.history):
                places += [(mark["source"], (mark["start"], mark["end"])) for mark in review.marks or ()]
        return places


def is_finding(cell: Cell) -> bool:
    """Whether there is anything to say about it."""
    by_people = any(one.note or not one.answered or "failed" in one.checks.values() for one in cell.history)
    by_judge = (
        cell.facts["alarm"] or cell.facts["status"] == "error" or "failed" in cell.judges_answers.values()
    )
    return bool(
        by_people or by_judge or question_on(cell) or (cell.facts["unknown"] and not cell.facts["reviewed"])
    )


def _stop(words: str, place: Place, faults: Sequence[Place], **attributes: object) -> Markup:
    source, (start, end) = place
    kinds = "stop" + " fault" * _overlaps(place, faults)
    return tag("span", kinds, words, data_place=f"{source} {start} {end}", **attributes)


def _overlaps(place: Place, others: Iterable[Place]) -> bool:
    source, (start, end) = place
    return any(source == where and start < last and first < end for where, (first, last) in others)
