"""Whether the package's optional parts are installed."""

from functools import cache
from importlib.util import find_spec

from judgeboard.judges.errors import Cause, JudgeError

_EXTRAS = {
    "builtin": (
        ("onnxruntime", "onnx", "safetensors", "tokenizers", "huggingface_hub"),
        "The built-in judge needs {}. With Python 3.11 to 3.14, run `pip install '.[builtin]'` in the checkout.",
    ),
    "train": (("torch",), "Training needs {}. Run `make training` in the checkout."),
}


@cache
def require_extra(extra: str = "builtin") -> None:
    modules, advice = _EXTRAS[extra]
    for module in modules:
        if not find_spec(module):
            raise JudgeError(Cause.SETUP, advice.format(module))
