"""Where the base models' files are: fetched once at a pinned revision, then found with no network call."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from judgeboard.judges.errors import Cause, JudgeError

# Pickled weights can run code, so they are never fetched.
_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_SAMPLED_BYTES = 1 << 20


@dataclass(frozen=True)
class BaseModel:
    setting: str
    default: str
    revision: str

    @property
    def name(self) -> str:
        """A name on the model hub, or a folder."""
        return os.environ.get(self.setting) or self.default

    @property
    def _revision(self) -> str | None:
        return self.revision if self.name == self.default else None

    def local_folder(self) -> Path | None:
        """The folder that holds the whole model, if it is on this machine."""
        folder = Path(self.name).expanduser()
        if not folder.is_dir():
            try:
                from huggingface_hub import try_to_load_from_cache

                config = try_to_load_from_cache(self.name, _FILES[0], revision=self._revision)
            except (ImportError, ValueError):
                return None
            if not isinstance(config, str):
                return None
            folder = Path(config).parent
        return folder if all((folder / file).is_file() for file in _FILES) else None

    def fetch(self) -> Path:
        """The model's folder, downloaded first if need be."""
        is_path = Path(self.name).expanduser().exists() or self.name.startswith(("/", ".", "~"))
        if not is_path and not self.local_folder():
            self._download()
        if folder := self.local_folder():
            return folder
        raise JudgeError(Cause.SETUP, f"{self.name} does not hold {', '.join(_FILES)}. Check {self.setting}.")

    def _download(self) -> None:
        from huggingface_hub import constants, snapshot_download

        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            snapshot_download(self.name, revision=self._revision, allow_patterns=list(_FILES))
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise JudgeError(
                Cause.SETUP,
                f"Could not download the model {self.name} ({type(error).__name__}). "
                f"Check the name and the connection, or set {self.setting} to a folder that holds the model.",
            ) from error


READER = BaseModel(
    "JUDGEBOARD_BUILTIN_MODEL",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
)
EMBEDDER = BaseModel(
    "JUDGEBOARD_BUILTIN_EMBEDDER",
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)


def weights_digest(folder: Path) -> str:
    """Tells one model from another, wherever it is kept, without reading all of its weights."""
    digest = hashlib.sha256()
    weights = folder / _FILES[-1]
    with weights.open("rb") as file:
        for start in (0, max(weights.stat().st_size - _SAMPLED_BYTES, 0)):
            file.seek(start)
            digest.update(file.read(_SAMPLED_BYTES))
    return digest.hexdigest()[:16]
