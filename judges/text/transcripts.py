"""Reading a consultation transcript: who said each sentence, and in what role.

It takes role labels, names, numbered speakers, time stamps, the WebVTT and SubRip files that Teams and Zoom
save, and text with no labels at all.
"""

import html
import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from judgeboard.judges.text.quotes import Span
from judgeboard.judges.text.sentences import split_sentences

Role = Literal["clinician", "patient", "companion", "unknown"]

_CLOCK = r"\d{1,2}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?(?: ?[AP]M)?"
_STAMP = rf"[\[(]?{_CLOCK}(?: ?(?:-|–|-->) ?{_CLOCK})?[\])]?"
_NAME = r"(?:[^\W\d_][\w.'’-]*,?(?: (?:[^\Wa-z][\w.'’-]*,?|de|van|von|al|bin)){0,3})(?: ?\([^()\n]{1,30}\))?"
_CUE_TIMES = re.compile(rf"^[ \t]*{_CLOCK} ?--> ?{_CLOCK}.*", re.M)
_NOT_SPEECH = re.compile(
    rf"\A\ufeff?WEBVTT.*(?:\n(?:Kind|Language):.*)*|^(?:NOTE|STYLE|REGION)\b.*(?:\n.*\S.*)*"
    rf"|^(?:[\w/-]+[ \t\r]*\n)?[ \t]*{_CLOCK} ?--> ?{_CLOCK}.*|</?(?:[cibu]|lang)\b[^<>\n]*>|</v>|<{_CLOCK}>",
    re.M,
)
_LABEL = re.compile(
    r"<v(?:\.[\w.]+)? ([^<>\n]{1,80})>"
    rf"|^[ \t]*(?:{_STAMP}[ \t-]*)?(?:"
    rf"\[(?!(?i:inaudible|crosstalk|laugh|pause|silence|sigh|cr[iy]))({_NAME})\]:?(?: {_STAMP})?"
    rf"|\**({_NAME})\**(?:[ \t]*{_STAMP})?\**:(?!(?<=\d:)\d)\**(?: ?[\[(]{_CLOCK}[\])])?"
    rf"|({_NAME})(?:[ \t]{{2,}}|\t|(?<=\d) | (?=[\[(])){_STAMP}[ \t\r]*$)"
    r"|\b(?i:(doctor|patient|clinician|psychiatrist|therapist|dr|pt)):|\[(?i:(doctor|patient))\]",
    re.M,
)
_LOOSE_STAMP = re.compile(rf"[\[(]{_CLOCK}[\])]|^[ \t]*{_STAMP}[ \t\r]*$|^\d\d:\d\d:\d\d\S*", re.M)
_HESITATION = re.compile(r"\b(?:um+|uh+|erm+|hmm+)\b(?!-)[,.]? ?", re.I)
_NAMED_ROLES: dict[Role, re.Pattern[str]] = {
    "companion": re.compile(
        r"\b(?:relative|carer|caregiver|family|guest\w*|mother|mum|mom|father|dad|parent|wife|husband|partner"
        r"|spouse|son|daughter|sister|brother|friend|interpreter)\b"
    ),
    "clinician": re.compile(
        r"\b(?:dr|doctor|clinician|physician|psychiatrist|psychologist|therapist|counsell?or|nurse|consultant"
        r"|registrar|provider|interviewer|prof|gp|md|rn|np|cpn)\b|^[dq]$"
    ),
    "patient": re.compile(r"\b(?:patient|pt|client|service user)\b|^p$"),
}
_ONESELF = re.compile(r"\b(?:i|me|my|myself)\b", re.I)
_LISTENER = re.compile(r"\b(?:you|your|yourself)\b|\?", re.I)
_SOMEONE_ELSE = re.compile(r"\b(?:he|she|him|his|her)\b", re.I)


@dataclass(frozen=True)
class Utterance:
    """One spoken sentence. `text` is tidied for reading, and `span` is its place in the transcript."""

    speaker: str
    role: Role
    text: str
    span: Span


def read_transcript(transcript: str) -> list[Utterance]:
    """Every sentence in order. The speaker is the label in lower case, and is empty where there is none."""
    is_subtitles = bool(_CUE_TIMES.search(transcript))
    speech = _NOT_SPEECH.sub(_blanked, transcript) if is_subtitles else transcript
    said = []
    for speaker, start, turn in _turns(speech, is_subtitles):
        for first, last in split_sentences(turn):
            if text := " ".join(_HESITATION.sub("", html.unescape(turn[first:last])).split()):
                said.append((speaker, text, (start + first, start + last)))
    roles = _roles([(speaker, text) for speaker, text, _ in said])
    return [Utterance(speaker, roles[speaker], text, span) for speaker, text, span in said]


def _blanked(match: re.Match[str]) -> str:
    """Spaces in place of the match, so that offsets hold."""
    return re.sub(r"[^\n]", " ", match[0])


def _turns(speech: str, is_subtitles: bool) -> list[tuple[str, int, str]]:
    """Each turn's speaker, offset and words. Subtitles cut sentences anywhere, so their cues are rejoined."""
    labels = list(_LABEL.finditer(speech))
    words = _LOOSE_STAMP.sub(_blanked, _LABEL.sub(_blanked, speech))
    starts = [("", 0)]
    for label in labels:
        speaker = label[label.lastindex or 0].strip().lower()
        if not is_subtitles or speaker != starts[-1][0]:
            starts.append((speaker, label.end()))
    if is_subtitles and labels:
        words = words.replace("\n", " ")
    ends = [*(start for _, start in starts[1:]), len(words)]
    return [(speaker, start, words[start:end]) for (speaker, start), end in zip(starts, ends, strict=True)]


def _roles(said: list[tuple[str, str]]) -> dict[str, Role]:
    """A label may name the role. Otherwise the clinician asks about "you", and the patient speaks of "I"."""
    asks: Counter[str] = Counter()
    tells: Counter[str] = Counter()
    for speaker, text in said:
        oneself = len(_ONESELF.findall(text))
        asks[speaker] += len(_LISTENER.findall(text)) - oneself
        tells[speaker] += oneself - len(_SOMEONE_ELSE.findall(text))
    roles: dict[str, Role] = {"": "unknown"}
    for speaker in asks:
        if named := [role for role, pattern in _NAMED_ROLES.items() if pattern.search(speaker)]:
            roles[speaker] = named[0]
    unnamed = [speaker for speaker in asks if speaker not in roles]
    if len(asks.keys() - {""}) == 1 and "patient" not in roles.values():
        # One microphone for the room puts everybody's words under one name.
        return dict.fromkeys(asks, "unknown")
    signs: tuple[tuple[Role, Counter[str]], ...] = (("clinician", asks), ("patient", tells))
    for role, sign in signs:
        if unnamed and role not in roles.values():
            likeliest = max(unnamed, key=sign.__getitem__)
            roles[likeliest] = role
            unnamed.remove(likeliest)
    return roles | dict.fromkeys(unnamed, "companion")
