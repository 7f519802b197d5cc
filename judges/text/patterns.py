"""Writing long patterns one alternative to a line."""

import re


def any_of(*alternatives: str) -> re.Pattern[str]:
    """Matches in any case. An apostrophe, which must be outside brackets, stands for a curly one too."""
    return re.compile("|".join(alternatives).replace("'", "['’]"), re.IGNORECASE)
