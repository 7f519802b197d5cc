"""Whether the package's optional parts are installed."""

from functools import cache
from importlib.util import find_spec

from judgeboard.judges.errors import Cause, JudgeError

_EXTRAS = {
    "builtin": (
        "The built-in judge",
        "pip install '.[builtin]'",
        ("onnxruntime", "onnx", "safetensors", "tokenizers", "huggingface_hub"),
    ),
    "train": ("Training", "make training", ("torch",)),
}


@cache
def require_extra(extra: str = "builtin") -> None:
    purpose, command, modules = _EXTRAS[extra]
    for module in modules:
        if not find_spec(module):
            raise JudgeError(
                Cause.SETUP,
                f"{purpose} needs {module}. Run `{command}` in the Judgeboard checkout.",
            )
