"""Whether the `builtin` extra is installed."""

from functools import cache
from importlib.util import find_spec

from judgeboard.judges.errors import Cause, JudgeError


@cache
def require_extra() -> None:
    for module in ("torch", "safetensors", "tokenizers", "huggingface_hub"):
        if not find_spec(module):
            raise JudgeError(
                Cause.SETUP,
                f"The built-in judge needs {module}. Run `pip install '.[builtin]'` in the Judgeboard checkout.",
            )
