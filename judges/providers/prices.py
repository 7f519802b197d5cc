"""What a call costs. Users' prices are in `$JUDGEBOARD_HOME/prices.toml`, over the shipped ones."""

import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import NonNegativeFloat, TypeAdapter

from judgeboard.storage.capture import home_folder
from judgeboard.storage.errors import InputError

_SHIPPED = Path(__file__).parents[1] / "data" / "prices.toml"
# What stands before a Bedrock model's name in an inference profile or an ARN.
_PROFILE = re.compile(r"(?<=^bedrock:)(arn:.*/)?((us|us-gov|eu|apac|au|ca|in|jp|global)\.)?")


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


_PRICES = TypeAdapter(dict[str, Price])


def users_prices() -> Path:
    return home_folder() / "prices.toml"


def price_of(spec: str) -> Price | None:
    """An inference profile that has no price of its own has its model's."""
    own = users_prices()
    prices = _load(own, own.stat().st_mtime_ns if own.exists() else None)
    names = spec, _PROFILE.sub(lambda found: found[2] or "", spec), _PROFILE.sub("", spec)
    return next((prices[name] for name in names if name in prices), None)


@lru_cache(maxsize=4)
def _load(own: Path, _modified: int | None) -> dict[str, Price]:
    prices: dict[str, Price] = {}
    for path in filter(Path.exists, (_SHIPPED, own)):
        try:
            prices |= _PRICES.validate_python(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except (OSError, ValueError):
            raise InputError(
                f'{path} cannot be read. Each entry is a ["provider:model"] table with `input` and `output`.'
            ) from None
    return prices
