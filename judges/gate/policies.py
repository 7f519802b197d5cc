"""Changes to a policy that are being tried. A policy is a source, known by the digest of all that it holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.storage.chain import new_id
from judgeboard.storage.database import Database
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.grounds import Grounds, Source
from judgeboard.storage.payments.scenarios import Scenario, source_digest
from judgeboard.storage.payments.unsaved import Owner, forget_texts, keep_texts, kept_texts

_HANDED_OVER = "replay"


@dataclass(frozen=True)
class Policy:
    source: Source
    uses: int
    owner: Owner
    """Set when only one customer's cases use it, since it may then speak of them."""


@dataclass(frozen=True)
class Changes:
    texts: Mapping[str, tuple[str, str]]
    """The text and version to try, by the digest of the source that they replace."""

    def __bool__(self) -> bool:
        return bool(self.texts)

    def to_source(self, source: Source) -> Source:
        text, version = self.texts.get(source_digest(source), (source.text, source.version))
        return replace(source, text=text, version=version)

    def to_grounds(self, grounds: Grounds) -> Grounds:
        return replace(grounds, sources=tuple(map(self.to_source, grounds.sources))) if self else grounds

    def to_scenario(self, scenario: Scenario) -> Scenario:
        return replace(scenario, grounds=self.to_grounds(scenario.grounds))

    @classmethod
    def checked(cls, tried: Mapping[Source, Source]) -> Self:
        """Each new source goes through the gate's own intake, with its limits and masking."""
        texts = {}
        for saved, source in tried.items():
            if not (taken := Enquiry.checked("?", [source], None).grounds.sources):
                raise InputError("The policy text is blank.")
            if taken[0] != saved:
                texts[source_digest(saved)] = (taken[0].text, taken[0].version)
        return cls(texts)

    def hand_over(self, database: Database, policies: Mapping[str, Policy]) -> list[str]:
        """Tickets for a job's parameters, which cannot be erased and so hold no text."""
        tickets = []
        for digest, (text, version) in self.texts.items():
            tickets.append(f"{digest}:{new_id()}")
            keep_texts(
                database,
                _HANDED_OVER,
                tickets[-1],
                {"text": text, "version": version},
                policies[digest].owner,
                of_a_source=True,
            )
        return tickets

    @classmethod
    def collect(cls, database: Database, tickets: list[str]) -> Self:
        texts = {}
        for ticket in tickets:
            if not (kept := kept_texts(database, _HANDED_OVER, ticket)):
                raise InputError("The tried text was erased with its customer's case.")
            texts[ticket.partition(":")[0]] = (kept["text"], kept["version"])
            forget_texts(database, _HANDED_OVER, ticket)
        return cls(texts)


def policies_in(cases: list[tuple[Grounds, str | None, Owner]]) -> dict[str, Policy]:
    """By digest, most used first. Each case comes with its customer, if it has one, and its owner."""
    users: dict[Source, list[tuple[str | None, Owner]]] = {}
    for grounds, customer, owner in cases:
        for source in dict.fromkeys(grounds.sources):
            users.setdefault(source, []).append((customer, owner))
    found = {}
    for source, used in sorted(users.items(), key=lambda entry: -len(entry[1])):
        customers = {customer for customer, _ in used}
        private = len(customers) == 1 and None not in customers
        found[source_digest(source)] = Policy(source, len(used), used[0][1] if private else Owner())
    return found
