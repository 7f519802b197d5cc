"""Trains the adapter that ships with the package. Run it again to resume.

python -m judgeboard.judges.builtin.training.rebuild DATA_FOLDER
"""

import argparse
import random
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from tqdm import tqdm

from judgeboard.judges.builtin.gate.drills import drill_units
from judgeboard.judges.builtin.gate.lessons import edited_units, mismatched_units, written_units
from judgeboard.judges.builtin.model.checker import SHIPPED_ADAPTER, TrainedChecker, loaded_base
from judgeboard.judges.builtin.model.lessons import Unit
from judgeboard.judges.builtin.rubric.lessons import clinical_lessons
from judgeboard.judges.builtin.training.trainer import Trainer

# Each takes about a second on one core. The data holds more than twice as many.
_LESSONS = 3600


def course(folder: Path, most: int) -> list[Unit]:
    """Up to `most` lessons, each kind in its share, in a fixed, mixed order."""
    embed, chance = TrainedChecker(None).embed, random.Random(0)

    def shuffled(units: Iterable[Unit]) -> list[Unit]:
        return sorted(units, key=lambda _: chance.random())

    kinds: list[tuple[float, Iterable[Unit]]] = [
        (0.31, shuffled(written_units(embed))),
        (0.29, shuffled(edited_units(folder, embed))),
        (0.05, shuffled(mismatched_units(folder, embed))),
        (0.09, drill_units(embed, most // 20)),
        (0.26, clinical_lessons(folder)),
    ]
    return shuffled(unit for share, units in kinds for unit in _first(units, share * most))


def _first(units: Iterable[Unit], lessons: float) -> list[Unit]:
    units = list(units)
    return [unit for unit, total in zip(units, accumulate(map(len, units)), strict=True) if total <= lessons]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and dev/")
    parser.add_argument("--lessons", type=int, default=_LESSONS, help="how many to learn")
    parser.add_argument("--output", type=Path, default=SHIPPED_ADAPTER)
    options = parser.parse_args()
    units, checkpoint = course(options.data, options.lessons), options.output.with_suffix(".checkpoint")
    trainer = Trainer(loaded_base(), None, checkpoint)
    for _ in tqdm(trainer.learn(units), total=len(units)):
        pass
    trainer.write_adapter(options.output)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
