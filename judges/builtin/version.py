"""A digest of the code behind a judge's answers, so that changing it never reuses a stale result or figure."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_ROOT = Path(__file__).parents[2]
_FOLLOWED = ("judgeboard.judges.builtin.", "judgeboard.judges.text.")


def logic_digest(package: str, others: Iterable[Path] = ()) -> str:
    """Of one judge's `judge.py`, any `others`, and all that they import from `builtin/` and `text/`.

    Comments, docstrings and layout are left out, so that editing them changes no version.
    """
    waiting = [Path(__file__).parent / package / "judge.py", *others]
    contents: dict[Path, str] = {}
    while waiting:
        if (path := waiting.pop()) not in contents:
            contents[path] = path.read_text(encoding="utf-8")
            if path.suffix == ".py":
                tree = ast.parse(contents[path])
                contents[path] = " ".join(_logic(tree))
                waiting += _imported(tree)
    return hashlib.sha256("\n".join(sorted(contents.values())).encode()).hexdigest()[:16]


def _imported(tree: ast.Module) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)):
                path = _ROOT.joinpath(*name.split(".")[1:]).with_suffix(".py")
                if name.startswith(_FOLLOWED) and path.is_file():
                    yield path


def _logic(node: object) -> Iterator[str]:
    """Like `ast.dump`, but the same in every version of Python: empty fields are left out."""
    if isinstance(node, list):
        for item in node:
            yield from _logic(item)
    elif isinstance(node, ast.Constant):
        yield repr(node.value)
    elif not isinstance(node, ast.AST):
        yield repr(node)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        yield f"{type(node).__name__}("
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield from (name, *_logic(value))
        yield ")"
