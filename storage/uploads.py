"""A user's file, from disk, standard input or the browser."""

import codecs
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from judgeboard.storage.errors import InputError
from judgeboard.storage.limits import MAX_FILE_BYTES


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 are Windows-1252, whether they fill the file or one was pasted in."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("windows-1252", "replace"), error.end


codecs.register_error("judgeboard.windows", _as_windows)


@dataclass(frozen=True)
class UserFile:
    name: str
    content: bytes

    def __post_init__(self) -> None:
        if len(self.content) > MAX_FILE_BYTES:
            raise InputError(f"{self.name} is over the limit of {MAX_FILE_BYTES // 1_000_000} MB. Split it.")

    @classmethod
    def read(cls, path: Path) -> "UserFile":
        """The path `-` stands for standard input."""
        try:
            if str(path) == "-":
                return cls("standard input", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
            with path.open("rb") as file:
                return cls(path.name, file.read(MAX_FILE_BYTES + 1))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None

    def text(self) -> str:
        text = self.content.decode(json.detect_encoding(self.content), "judgeboard.windows")
        if not text.strip():
            raise InputError(f"{self.name} is empty.")
        return text
