"""Finding a judge's quote in the text it claims to come from."""

import re

Span = tuple[int, int]

# One character for one, so that offsets hold.
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—‑−‹⟦", "''\"\"----<[")


def locate(quote: str, text: str) -> Span | None:
    """Where `quote` occurs in `text`, whatever its case, spacing and style of quotation mark or dash.

    A match never starts or ends inside a word or a number: "£4" is not found in "£49", nor "5 mg" in "2.5 mg".
    """
    plain = text.translate(_PLAIN_PUNCTUATION)
    whole = quote.translate(_PLAIN_PUNCTUATION).strip()
    for candidate in dict.fromkeys((whole, whole.strip("\"' .…"))):
        if not candidate:
            continue
        pattern = r"\s+".join(map(re.escape, candidate.split()))
        if candidate[0].isalnum():
            pattern = (r"(?<!\d[.,])" if candidate[0].isdigit() else "") + r"(?<![^\W_])" + pattern
        if candidate[-1].isalnum():
            pattern += r"(?![^\W_])" + (r"(?![.,]\d)" if candidate[-1].isdigit() else "")
        if match := re.search(pattern, plain, re.IGNORECASE):
            return match.span()
    return None
