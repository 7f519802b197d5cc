"""Tokens and money spent on a call, and the model that spent them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """US dollars, or None where the price is unknown."""
    served_by: str = ""
    """The model that the reply names. Some servers answer with whichever one they have loaded."""

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost is None or other.cost is None else self.cost + other.cost
        models = dict.fromkeys(filter(None, f"{self.served_by}, {other.served_by}".split(", ")))
        tokens = self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens
        return Usage(*tokens, cost, ", ".join(models))


def show_cost(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:.6f}" if 0 < cost < 0.01 else f"${cost:,.2f}"
