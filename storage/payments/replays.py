"""The results of replays. They hold ids and verdicts; the text stays in the records, where it can be erased."""

from dataclasses import dataclass, fields

from sqlalchemy import func, insert, literal_column, select

from judgeboard.storage.database import Database
from judgeboard.storage.schema.scenarios import replays, traffic_replays


@dataclass(frozen=True)
class Replayed:
    """One scenario under the tried policy, beside the same scenario under the present one."""

    name: str
    expected: str
    outcome: str
    record_id: str
    errored: bool
    saved_verdict: str | None
    """On the answer that the present policy gives, judged against the tried one."""
    saved_record_id: str | None
    outdated_record_id: str | None
    """Set when the suite's saved answer fails even under the present policy."""
    present_outcome: str | None
    """This and the fields below are None in a replay that was stored before schema 0003."""
    present_record_id: str | None
    present_digest: str | None
    tried_digest: str | None

    @property
    def changed(self) -> bool:
        return self.present_digest != self.tried_digest

    @property
    def flipped(self) -> bool:
        return not self.errored and self.present_outcome not in (None, self.outcome)

    @property
    def unmet(self) -> bool:
        return not self.errored and self.outcome != self.expected

    @property
    def needs_a_look(self) -> bool:
        stale = self.saved_verdict == "fail" or bool(self.outdated_record_id)
        return self.flipped or self.unmet or self.errored or stale


def store_replayed(database: Database, job_id: int, position: int, replayed: Replayed) -> None:
    with database.write() as connection:
        connection.execute(insert(replays), {**vars(replayed), "job_id": job_id, "position": position})


def load_replay(database: Database, job_id: int) -> list[Replayed]:
    statement = select(*(replays.c[field.name] for field in fields(Replayed))).order_by(replays.c.position)
    with database.read() as connection:
        rows = connection.execute(statement.where(replays.c.job_id == job_id))
        return [Replayed(**row) for row in rows.mappings()]


def store_traffic_verdict(database: Database, job_id: int, record_id: str, verdict: str) -> None:
    with database.write() as connection:
        connection.execute(
            insert(traffic_replays).values(job_id=job_id, record_id=record_id, verdict=verdict)
        )


def traffic_counts(database: Database, job_id: int) -> dict[str, int]:
    statement = select(traffic_replays.c.verdict, func.count()).filter_by(job_id=job_id).group_by("verdict")
    with database.read() as connection:
        return dict(connection.execute(statement).all())


def traffic_record_ids(database: Database, job_id: int, verdict: str) -> list[str]:
    statement = select(traffic_replays.c.record_id).filter_by(job_id=job_id, verdict=verdict)
    with database.read() as connection:
        return list(connection.scalars(statement.order_by(literal_column("rowid"))))
