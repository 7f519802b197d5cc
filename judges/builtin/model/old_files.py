"""Where the entailment model's files are: fetched once, then found with no network call."""

import hashlib
import os
from pathlib import Path

from judgeboard.judges.errors import Cause, JudgeError

DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
DEFAULT_SECOND_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
_SETTING = "JUDGEBOARD_BUILTIN_MODEL"
_SECOND_SETTING = "JUDGEBOARD_BUILTIN_SECOND_MODEL"
# Pickled weights can run code, so they are never fetched.
_WANTED = ["*.safetensors", "*.json", "*.model", "vocab.txt", "merges.txt"]
_TOKENIZER_FILES = ("tokenizer.json", "spm.model", "vocab.json", "vocab.txt")
_SAMPLED_BYTES = 1 << 20


def model_name() -> str:
    return os.environ.get(_SETTING) or DEFAULT_MODEL


def second_model_name() -> str | None:
    """The larger model that settles hard claims. Whoever names a model of their own gets no other unasked."""
    default = DEFAULT_SECOND_MODEL if model_name() == DEFAULT_MODEL else "none"
    name = os.environ.get(_SECOND_SETTING) or default
    return None if name.lower() == "none" else name


def _local_folder(name: str) -> Path | None:
    """The folder that holds the whole model, if it is on this machine."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        try:
            from huggingface_hub import try_to_load_from_cache

            config = try_to_load_from_cache(name, "config.json")
        except (ImportError, ValueError):
            return None
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
    has_tokenizer = any((folder / file).is_file() for file in _TOKENIZER_FILES)
    has_weights = any(folder.glob("*.safetensors"))
    return folder if has_tokenizer and has_weights and (folder / "config.json").is_file() else None


def fetch(name: str) -> Path:
    """The model's folder, downloaded first if need be."""
    if folder := _local_folder(name):
        return folder
    if not Path(name).expanduser().exists() and not name.startswith(("/", ".", "~")):
        _download(name)
    if folder := _local_folder(name):
        return folder
    raise JudgeError(
        Cause.SETUP,
        f"{name} does not hold a model with config.json, a tokenizer and safetensors weights. "
        f"Check {_setting_for(name)}.",
    )


def _setting_for(name: str) -> str:
    return _SETTING if name == model_name() else _SECOND_SETTING


def _download(name: str) -> None:
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=["*/*"])
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise JudgeError(
            Cause.SETUP,
            f"Could not download the model {name} ({type(error).__name__}). "
            f"Check the name and the connection, or set {_setting_for(name)} to a folder that holds the model.",
        ) from error


def digest_of(folder: Path) -> str:
    """Tells one model from another, wherever it is kept, without reading all of its weights."""
    digest = hashlib.sha256((folder / "config.json").read_bytes())
    for weights in sorted(folder.glob("*.safetensors")):
        with weights.open("rb") as file:
            for start in (0, max(weights.stat().st_size - _SAMPLED_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(_SAMPLED_BYTES))
    return digest.hexdigest()[:16]
