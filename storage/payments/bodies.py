"""How a record's text is laid out on disk. Stored digests and indexes depend on all of it, so none may change.

A body is zlib-compressed JSON with the question, result, transaction and history. It names each source by the
digests of its parts, which are kept once. Its salt stops the chain's digest from testing a guess at erased text.
"""

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from judgeboard.storage.payments.grounds import Grounds, Source, Turn

TRANSACTION_HEADING = "\n\nTransaction:\n"
DAMAGE = (zlib.error, ValueError, TypeError, LookupError, AttributeError)
"""What reading a body raises if it was not written by this module."""
_WORTH_SPLITTING = 2000
WORDLESS_IN_RESULT = {
    "record_id",
    "outcome",
    "judge",
    "verdict",
    "stage",
    "model",
    "cause",
    "judge_accuracy",
}
_WORDLESS_IN_ACTION = {"check", "record", "verdict", "outcome"}


@dataclass(frozen=True)
class Part:
    title: str
    version: str
    text: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.title}\0{self.version}\0{self.text}".encode()).hexdigest()

    @property
    def words(self) -> str:
        return f"{self.title}\n{self.text}"


def parts_of(source: Source) -> list[Part]:
    """Callers often add the customer's record to the end of a long policy, so the end is kept apart."""
    text = source.text
    cut = text.find(TRANSACTION_HEADING) if TRANSACTION_HEADING in text else text.rstrip().rfind("\n\n")
    pieces = [text[:cut], text[cut:]] if cut > _WORTH_SPLITTING else [text]
    return [Part(source.title, source.version, piece) for piece in pieces]


@dataclass(frozen=True)
class Body:
    salt: str | None
    """None in a record from the first schema, whose digest covers the text itself."""
    question: str
    result: str
    sources: list[tuple[bool, list[str]]]
    """Whether each is internal, and the digests of its parts."""
    transaction: str
    history: list[tuple[Any, str]]

    @classmethod
    def of(cls, salt: str | None, question: str, grounds: Grounds, result: str) -> tuple[Self, list[Part]]:
        split = [(source.internal, parts_of(source)) for source in grounds.sources]
        sources = [(internal, [part.digest for part in parts]) for internal, parts in split]
        history: list[tuple[Any, str]] = [(turn.role, turn.content) for turn in grounds.history]
        body = cls(salt, question, result, sources, grounds.transaction, history)
        return body, [part for _, parts in split for part in parts]

    def packed(self) -> bytes:
        return zlib.compress(json.dumps(vars(self), ensure_ascii=False, separators=(",", ":")).encode())

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        return cls(**json.loads(zlib.decompress(packed)))

    @property
    def digests(self) -> set[str]:
        return {digest for _, digests in self.sources for digest in digests}

    def grounds(self, parts: Mapping[str, Part]) -> Grounds:
        sources = []
        for internal, digests in self.sources:
            first, text = parts[digests[0]], "".join(parts[digest].text for digest in digests)
            sources.append(Source(text, first.title, first.version, internal))
        return Grounds(tuple(sources), self.transaction, tuple(Turn(*turn) for turn in self.history))

    @property
    def outputs(self) -> list[str]:
        """The draft and any rewrites."""
        return [stage["output"] for stage in json.loads(self.result).get("audit", []) if stage.get("output")]

    def words(self, reference: str | None) -> str:
        """What a search finds the record by, apart from its sources."""
        turns = (content for _, content in self.history)
        return "\n".join([reference or "", self.question, self.transaction, *turns, *self.outputs])


def first_schema_grounds(context: str) -> Grounds:
    """Their `text` is exactly `context`, so old highlights and digests still hold."""
    policy, _, transaction = context.partition(TRANSACTION_HEADING)
    return Grounds((Source(policy),), transaction) if transaction.strip() else Grounds((Source(context),))


def wordless_result(result: str) -> str:
    """The same stages, verdicts, models and figures, with nothing that anyone wrote."""
    return json.dumps(_wordless(json.loads(result), WORDLESS_IN_RESULT))


def wordless_detail(detail: Mapping[str, Any]) -> Any:
    return _wordless(detail, _WORDLESS_IN_ACTION)


def detail_texts(detail: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """What a person typed in an action, such as a closing answer, by its key."""
    for name, value in detail.items():
        if isinstance(value, str) and name not in _WORDLESS_IN_ACTION:
            yield name, value


def detail_words(detail: Mapping[str, Any]) -> str:
    return "\n".join(text for _, text in detail_texts(detail) if text)


def _wordless(value: Any, kept: set[str]) -> Any:
    """Any text that is not known to be safe goes, so a field added later is erased without being listed."""
    if isinstance(value, Mapping):
        return {
            name: [] if name == "findings" else one if name in kept else _wordless(one, kept)
            for name, one in value.items()
        }
    if isinstance(value, list):
        return [_wordless(one, kept) for one in value]
    return "" if isinstance(value, str) else value
