"""Which wording of its prompt each capture is judged against."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from judgeboard.storage.clinical.inputs import Capture, Prompt, prompt_key
from judgeboard.storage.database import Database
from judgeboard.storage.schema.clinical import captures, prompts, texts

NO_TEXT = ""
"""The digest of a prompt whose wording nobody supplied."""
_KEEP_TEXT = insert(texts).on_conflict_do_nothing()


def keep_text(connection: Connection, database: Database, text: str | None) -> str | None:
    if text is None:
        return None
    digest = database.digest(text)
    connection.execute(_KEEP_TEXT, {"digest": digest, "body": text})
    return digest


class Wordings:
    """The wordings of a run's prompts: the frozen inventory's, and any that an output was captured with."""

    def __init__(
        self, connection: Connection, database: Database, run_id: int, inventory: Sequence[Prompt]
    ) -> None:
        self._connection, self._database, self._run_id = connection, database, run_id
        self._offered = {prompt_key(prompt.name): prompt for prompt in inventory}
        self._rows: dict[str, list[dict[str, Any]]] = {}
        for row in connection.execute(select(prompts).filter_by(run_id=run_id)).mappings():
            self._rows.setdefault(prompt_key(row["name"]), []).append(dict(row))

    def awaits(self, prompt: Prompt) -> bool:
        """A row added to the inventory later is taken only for outputs that had no prompt at all."""
        return any(row["digest"] == NO_TEXT for row in self._rows.get(prompt_key(prompt.name), []))

    def freeze(self, prompt: Prompt) -> int:
        digest = self._database.digest(prompt.text)
        rows = self._rows.get(prompt_key(prompt.name), [])
        blank = next((row for row in rows if row["digest"] == NO_TEXT), None)
        row = next((row for row in rows if row["digest"] == digest), blank) or self._add(prompt, digest)
        row.update(digest=digest, inventory_text=prompt.text, group=prompt.group, label=prompt.label)
        self._connection.execute(update(prompts).filter_by(id=row["id"]).values(row))
        if blank and blank is not row:
            self._connection.execute(
                update(captures).filter_by(prompt_id=blank["id"]).values(prompt_id=row["id"])
            )
            self._connection.execute(delete(prompts).filter_by(id=blank["id"]))
            rows.remove(blank)
        return int(row["id"])

    def used_by(self, capture: Capture) -> int:
        key = prompt_key(capture.prompt_name)
        rows = self._rows.get(key, [])
        frozen = next((row for row in rows if row["inventory_text"] is not None), None)
        if capture.prompt_text is None and not frozen and key in self._offered:
            return self.freeze(self._offered[key])
        if frozen and capture.prompt_text in (None, frozen["inventory_text"]):
            return int(frozen["id"])
        digest = keep_text(self._connection, self._database, capture.prompt_text) or NO_TEXT
        like = (
            Prompt(rows[0]["name"], "", rows[0]["group"], rows[0]["label"])
            if rows
            else Prompt(capture.prompt_name, "")
        )
        return int(
            (next((row for row in rows if row["digest"] == digest), None) or self._add(like, digest))["id"]
        )

    def _add(self, prompt: Prompt, digest: str) -> dict[str, Any]:
        values = {"run_id": self._run_id, "name": prompt.name, "group": prompt.group, "label": prompt.label}
        row: dict[str, Any] = {**values, "digest": digest, "inventory_text": None}
        row["id"] = self._connection.execute(insert(prompts), row).lastrowid
        self._rows.setdefault(prompt_key(prompt.name), []).append(row)
        return row
