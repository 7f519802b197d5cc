"""Names, numbers and places that would identify someone."""

import re
from collections.abc import Iterator

from judgeboard.judges.builtin.model.checker import Checker
from judgeboard.judges.builtin.rubric.faults import Fault, answer_from, not_applicable, quote
from judgeboard.judges.builtin.rubric.medicine_names import medicines_in
from judgeboard.judges.builtin.rubric.section import Section
from judgeboard.judges.builtin.rubric.statements import section_sentences
from judgeboard.judges.rubric.answers import CheckAnswer
from judgeboard.judges.rubric.topics import topics_in
from judgeboard.judges.rubric.wording import find, find_all, without
from judgeboard.judges.text.dates import read_dates
from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.retrieval import content_words

_CAPITALISED = r"[A-ZÀ-Þ](?:['’][A-Z])?[a-zß-ÿĀ-ž]+(?:-?[A-Z][a-z]+)?"
_PROPER_NOUN = re.compile(rf"\b{_CAPITALISED}(?: {_CAPITALISED})*\b")
_EMAIL = re.compile(r"\b[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w")
_LONG_NUMBER = re.compile(
    r"(?<![\w.])\+?\(?\d(?:[ ()-]{0,2}\d){8,14}\b|\b[A-Z]{1,3}-?\d{6,}[A-Z]?\b|\b[A-Z]{2}(?: \d\d){3} [A-D]\b"
)
_CODE = re.compile(r"[\s:#.]*(?:is\s)?([A-Z]{0,3}[ -]?\d[\d ./-]{2,}\d)")
_POSTCODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]{2} \d{5}\b")
_HOUSE_NUMBER = re.compile(r"\b\d+[a-z]?,? $", re.I)
_APPOSITION = re.compile(r"['’]s\b| \(|, (?:an? [\w -]{0,30}(?:old|man|woman),|aged|who|\d)")
_LIKE_A_VERB = re.compile(r" [a-z]+(?:[^su]s|ed) ")
_COMMON_WORD = re.compile(r"\w{4,}(?:ally|ously|ntly|edly|ably|ing|ness|tion)")
_IS_A_PERSON = 0.8
_EMPTY = "The section is empty."


def no_names(section: Section) -> CheckAnswer:
    return _answer(section, _names(section.text, section.plain), "names someone", "No name was found.")


def no_identifying_numbers(section: Section) -> CheckAnswer:
    found = _numbers(section.text)
    return _answer(section, found, "holds a date of birth, a reference or contact details", "None was found.")


def no_identifying_places(section: Section) -> CheckAnswer:
    return _answer(section, _places(section.text), "gives an address, employer or school", "None was found.")


def _answer(section: Section, spans: Iterator[Span], fault: str, otherwise: str) -> CheckAnswer:
    if not section.text.strip():
        return not_applicable(_EMPTY)
    faults = [Fault(f"The section {fault}.", (quote("output", section.text, span),)) for span in spans]
    return answer_from(faults, otherwise)


def _proper_nouns(text: str, ignoring: str) -> Iterator[tuple[Span, str, str, str]]:
    """Each run of capitalised words, with the rest of its sentence before and after it."""
    for start, end in section_sentences(text):
        for match in _PROPER_NOUN.finditer(without(ignoring, text[start:end])):
            first, last = start + match.start(), start + match.end()
            yield (first, last), text[start:first], match[0], text[last:end]


def _names(text: str, checker: Checker) -> Iterator[Span]:
    for span, before, name, after in _proper_nouns(text, "@not_a_name, @title, @clinician_title"):
        if (
            find("@clinician_title $", before)
            or find("@eponym", f"{after} ")
            or find("@eponym", name.split()[-1])
        ):
            continue
        if find("@title $, name $", before) or (
            _may_be_a_name(name, before, after, text)
            and (find("@relative $", before) or _is_a_person(name, f"{before}{name}{after}", checker))
        ):
            yield span


def _is_a_person(name: str, sentence: str, checker: Checker) -> bool:
    return checker.read([(sentence, f"{name} is a person.")])[0].supported >= _IS_A_PERSON


def _may_be_a_name(name: str, before: str, after: str, text: str) -> bool:
    if medicines_in(name) or re.search(rf"\b{name.lower()}\b", text):
        return False
    if " " in name:
        return True
    if topics_in(name) or _COMMON_WORD.fullmatch(name):
        return False
    if before.strip("*_ ") and not before.rstrip("*_ ").endswith(":"):
        return True
    # A capital that opens a sentence means little, unless the word acts as its subject.
    is_subject = find("^ @after_a_name", after) or _APPOSITION.match(after)
    return bool(is_subject or (_LIKE_A_VERB.match(after) and content_words(name)))


def _numbers(text: str) -> Iterator[Span]:
    for pattern in (_EMAIL, _LONG_NUMBER):
        for match in pattern.finditer(text):
            if not find(
                "@public_line line/number/phone/tel? on/at/is? $",
                text[max(match.start() - 50, 0) : match.start()],
            ):
                yield match.span()
    for label in find_all("@record_label, @birth_date, phone, telephone, tel, mobile", text):
        code = _CODE.match(text, label.end())
        if code and len(code[1].strip()) > 4:
            yield code.span(1)
    for date in read_dates(text):
        if find("@birth_date is/was/on? the? $", text[max(date.span[0] - 30, 0) : date.span[0]]):
            yield date.span


def _places(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _POSTCODE.finditer(text))
    for span, before, name, after in _proper_nouns(text, "the, she, he, patient, they"):
        is_street = " " in name and find("@street $", name)
        if is_street and (_HOUSE_NUMBER.search(before) or find("on/at/in/to/address $", before)):
            yield span
        elif find("@care_setting", name + " ".join(["", *after.split()[:1]])) or find(
            "^ @not_a_name/@title/@clinician_title", name
        ):
            continue
        elif find("@workplace the? $", before) or (" " in name and find("@institution $", name)):
            yield span
