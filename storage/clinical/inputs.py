"""What a run is made from: the prompt inventory, and the outputs in staging."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from judgeboard.storage.capture import FORMAT, save_output_for_judge
from judgeboard.storage.errors import InputError, StorageError
from judgeboard.storage.limits import MAX_SOURCE_CHARACTERS, checked_name, checked_text, parse_json
from judgeboard.storage.schema import timestamp
from judgeboard.storage.tables import read_table, tidy
from judgeboard.storage.uploads import UserFile


@dataclass(frozen=True)
class Prompt:
    name: str
    text: str
    group: str = ""
    label: str = ""


@dataclass(frozen=True)
class Capture:
    run_id: str
    prompt_name: str
    output: str
    transcript: str | None = None
    prompt_text: str | None = None
    case_id: str | None = None


@dataclass(frozen=True)
class Staged:
    path: Path
    captured_at: str
    capture: Capture | None
    fault: str = ""
    run_id: str | None = None
    """Of a faulty file, where that much can be read."""


def prompt_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def default_inventory(staging: Path) -> Path:
    return staging / "inputs" / "prompt_inventory.csv"


def read_inventory(file: UserFile) -> list[Prompt]:
    found: dict[str, Prompt] = {}
    for row in read_table(file, [["Prompt Name"], ["Prompt Text"]]).rows:
        name, text = row.name("Prompt Name"), row.get("Prompt Text")
        if prompt_key(name) in found:
            raise InputError(f'{row.where}: the prompt name "{name}" is a duplicate of an earlier row.')
        if not text:
            raise InputError(f"{row.where}: Prompt Text is blank.")
        found[prompt_key(name)] = Prompt(name, text, row.get("Group") or "", row.get("Label") or "")
    return list(found.values())


def read_staging(staging: Path) -> Iterator[Staged]:
    """Every file in `outputs/`: which run it belongs to is in its contents, never its name."""
    for path in sorted((staging / "outputs").glob("[!.]*.[jJ][sS][oO][nN]")):
        try:
            modified = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
        except OSError:
            continue  # Pruned since the folder was listed.
        fields = None
        try:
            fields = parse_json(UserFile.read(path).text(), path.name, numbers_as_typed=True)
            yield _staged(path, fields, modified)
        except InputError as fault:
            run_id = fields.get("run_id") if isinstance(fields, dict) else None
            yield Staged(path, modified, None, str(fault), tidy(run_id) if isinstance(run_id, str) else None)


def _staged(path: Path, fields: object, modified: str) -> Staged:
    if not isinstance(fields, dict) or any(
        fields.get(key) is None for key in ("run_id", "prompt_name", "output")
    ):
        raise InputError(f"{path.name} is not a capture: it needs run_id, prompt_name and output.")
    if fields.get("format") not in (None, f"{FORMAT}", f"{FORMAT}.0"):
        raise InputError(f"{path.name} is in a newer capture format. Upgrade Judgeboard.")

    def text(key: str) -> str:
        value = fields.get(key)
        return (
            "" if value is None else tidy(checked_text(value, f"{path.name}: {key}", MAX_SOURCE_CHARACTERS))
        )

    transcript, prompt_text = text("transcript"), text("prompt_text")
    if len(transcript) > 40:  # A pipeline may hand over its prompt already filled in.
        prompt_text = prompt_text.replace(transcript, "{transcript}")
    capture = Capture(
        run_id=checked_name(text("run_id"), f"{path.name}: run_id"),
        prompt_name=checked_name(text("prompt_name"), f"{path.name}: prompt_name"),
        output=text("output"),
        transcript=transcript or None,
        prompt_text=prompt_text or None,
        case_id=text("case_id") or None,
    )
    try:
        return Staged(path, timestamp(datetime.fromisoformat(text("captured_at"))), capture)
    except (ValueError, OverflowError):
        return Staged(path, modified, capture)


def stage_captures(captures: list[Capture], staging: Path) -> None:
    for done, capture in enumerate(captures):
        if save_output_for_judge(**vars(capture), staging=staging) is None:
            raise StorageError(
                f"{staging} cannot be written ({done} outputs saved). It is safe to try again."
            )
