"""Adapters that users have trained: where each is kept, and whose cases it learnt from."""

import hashlib
import json
import re
import secrets
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from judgeboard.storage.capture import home_folder, make_private_folder
from judgeboard.storage.errors import InputError

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")


@dataclass(frozen=True)
class StoredAdapter:
    name: str

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(
                f'"{self.name}" cannot name a trained judge. Use up to 40 small letters, digits, - and _.'
            )

    @property
    def folder(self) -> Path:
        return _root() / self.name

    @property
    def weights(self) -> Path:
        """Exists only once training has finished and the adapter was kept."""
        return self.folder / "adapter.safetensors"

    def note_teachers(self, ids: Iterable[str], parent: "StoredAdapter | None") -> None:
        """Call before any weights are written. An adapter also knows all that its parent learnt."""
        make_private_folder(self.folder)
        salt = secrets.token_hex(16)
        lessons = [{"salt": salt, "digests": sorted({_digest(salt, one) for one in ids})}]
        partial = self._teachers_file.with_suffix(".partial")
        partial.write_text(json.dumps(lessons + (parent._teachers() if parent else [])), encoding="utf-8")
        partial.replace(self._teachers_file)

    def was_taught_by(self, ids: Iterable[str]) -> bool:
        ids = list(ids)
        return any(
            not {_digest(str(lesson["salt"]), one) for one in ids}.isdisjoint(lesson["digests"])
            for lesson in self._teachers()
        )

    def remove(self) -> None:
        shutil.rmtree(self.folder)

    @property
    def _teachers_file(self) -> Path:
        return self.folder / "taught_by.json"

    def _teachers(self) -> list[dict[str, str | list[str]]]:
        file = self._teachers_file
        return list(json.loads(file.read_bytes())) if file.exists() else []


def _root() -> Path:
    return home_folder() / "adapters"


def _digest(salt: str, identifier: str) -> str:
    return hashlib.sha256(f"{salt}{identifier}".encode(errors="replace")).hexdigest()[:32]


def stored_adapters() -> list[StoredAdapter]:
    """Unfinished ones too."""
    return [StoredAdapter(one.name) for one in sorted(_root().glob("*/")) if _NAME.fullmatch(one.name)]


def adapters_taught_by(ids: Iterable[str]) -> list[StoredAdapter]:
    """`ids` may mix the ids of gate records and of customers, and cases' own references."""
    ids = list(ids)
    return [adapter for adapter in stored_adapters() if adapter.was_taught_by(ids)]
