"""How requests must be put to one model. It is learnt from the server's refusals, and kept once it has worked."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from judgeboard.judges.errors import JudgeError

THINKING_TOKENS = 4096


class Concession(Enum):
    COMPLETION_TOKENS = auto()
    NO_TEMPERATURE = auto()
    NO_SEED = auto()
    NO_TOP_K = auto()
    NO_SYSTEM_ROLE = auto()
    NO_FORCED_TOOL = auto()
    PLAIN_SCHEMA = auto()
    SCHEMA_IN_PROMPT = auto()
    NO_JSON_MODE = auto()
    GENERATE_ROUTE = auto()
    THINKING = auto()


Signs = dict[Concession, tuple[str, ...]]
"""The words of a refusal that call for each concession. The first that matches and is not yet made is tried."""

SCHEMA_KEYWORDS = ("maxitems", "maxlength", "'minimum'", "'maximum'", "minimum, maximum", "keyword")


@dataclass(frozen=True)
class Dialect:
    concessions: frozenset[Concession] = frozenset()
    thinking_tokens: int = 0
    """Room for reasoning, which spends the same budget as the answer."""
    most_tokens: int | None = None
    """The largest budget that the model accepts."""

    def conceding(self, concession: Concession) -> "Dialect":
        return replace(self, concessions=self.concessions | {concession})

    def budget(self, answer_tokens: int) -> int:
        wanted = answer_tokens + self.thinking_tokens
        return min(wanted, self.most_tokens or wanted)

    def __or__(self, other: "Dialect") -> "Dialect":
        return Dialect(
            self.concessions | other.concessions,
            max(self.thinking_tokens, other.thinking_tokens),
            min(filter(None, (self.most_tokens, other.most_tokens)), default=None),
        )


class Adapted(JudgeError):
    """`error` came of how we asked, so asking again in `dialect` may work."""

    def __init__(self, error: JudgeError, dialect: Dialect) -> None:
        super().__init__(error.cause, str(error))
        self.dialect = dialect
