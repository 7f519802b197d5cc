"""What is known of a judge's accuracy, in the sentence that stands beside its verdicts."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from judgeboard.judges import specs
from judgeboard.judges.gate.verdict import DEFAULT_THRESHOLD
from judgeboard.storage.calibrations import Calibration, find_calibrations
from judgeboard.storage.database import Database, open_database
from judgeboard.storage.errors import JudgeboardError

SHIPPED = Path(__file__).parents[1] / "data" / "builtin_accuracy.json"
NO_BETTER_THAN_CHANCE = "It did no better than chance: do not rely on it."


@dataclass(frozen=True)
class Standing:
    sentence: str
    trustworthy: bool | None = None


def member_thresholds(judge: str) -> dict[str, float] | None:
    """None unless the judge is a jury."""
    members = specs.members(judge)
    return {member: specs.threshold_of(member) for member in members} if len(members) > 1 else None


def standing_of(judge: str) -> Standing:
    """The latest measurement on support answers of this judge as it is now, with its present thresholds."""
    database = open_database()
    chosen = database.setting(f"threshold:{judge}")
    threshold = chosen["threshold"] if chosen else DEFAULT_THRESHOLD
    for one in find_calibrations(database, judge=judge, kind="gate"):
        summary, name = one.summary, one.dataset if one.half == "payments" else "a labelled file"
        if chosen and one.id == chosen["calibration_id"] and one.half != "clinical":
            # Whoever set the gate's threshold from it took it to stand for the gate's traffic.
            summary, name = chosen["held_out"], f"the held-out half of {name}"
        elif one.threshold != threshold or one.half != "payments":
            continue
        # It takes good and bad drafts, and a judge that answered.
        if (
            summary
            and summary["balanced_accuracy"]["value"] is not None
            and summary["errors"] < summary["cases"]
            and _is_unchanged(database, one)
        ):
            return _standing(summary, f"{name}, {one.created_at[:10]}")
    if judge == specs.BUILTIN and threshold == DEFAULT_THRESHOLD and SHIPPED.exists():
        shipped = json.loads(SHIPPED.read_text(encoding="utf-8"))
        if shipped["judge_version"] == specs.gate_judge_version(judge, clinical=False):
            return _standing(shipped["summary"], shipped["measured_on"])
    return Standing("Miss rate not measured.")


def _is_unchanged(database: Database, measured: Calibration) -> bool:
    members = specs.members(measured.judge)
    # Only a built-in judge's version is known without asking a server.
    for member in filter(specs.is_builtin, members):
        try:
            if f",{specs.gate_judge_version(member, clinical=False)}," not in f",{measured.judge_version},":
                return False
        except JudgeboardError:  # An old record may name an adapter that has since been removed.
            return False
    if len(members) > 1 and measured.member_thresholds is None:  # They were not recorded.
        return not any(database.setting(f"threshold:{member}") for member in members)
    return measured.member_thresholds == member_thresholds(measured.judge)


def _standing(summary: dict[str, Any], measured_on: str) -> Standing:
    missed, bad, good = summary["bad_passed"], summary["confusion"]["fail"], summary["confusion"]["pass"]
    interval = f", 95% interval {missed['low']:.0%} to {missed['high']:.0%}" if missed["high"] else ""
    sentence = (
        f"Miss rate {missed['value']:.0%} ({bad['pass'] + bad['error']} of {sum(bad.values())} bad drafts{interval}), "
        f"measured on {measured_on}. It blocked {summary['good_blocked']['value']:.0%} of good drafts "
        f"({good['fail'] + good['error']} of {sum(good.values())})."
    )
    if summary["no_better_than_chance"]:
        return Standing(f"{sentence} {NO_BETTER_THAN_CHANCE}", trustworthy=False)
    return Standing(sentence, trustworthy=True)
