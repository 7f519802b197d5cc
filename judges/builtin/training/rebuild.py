"""Trains the adapter that ships with the package. Run it again to resume.

python -m judgeboard.judges.builtin.training.rebuild DATA_FOLDER
"""

import argparse
import random
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from judgeboard.judges.builtin.gate.agent_lessons import agent_units
from judgeboard.judges.builtin.gate.drills import drill_units
from judgeboard.judges.builtin.gate.lessons import edited_units, mismatched_units, written_units
from judgeboard.judges.builtin.model.checker import SHIPPED_ADAPTER, TrainedChecker, loaded_base
from judgeboard.judges.builtin.model.lessons import Unit
from judgeboard.judges.builtin.rubric.examples import excerpts, own_examples
from judgeboard.judges.builtin.rubric.lessons import clinical_units
from judgeboard.judges.builtin.training.trainer import Trainer

_DRILLS = 200
_PACES = (1.0, 0.5)


def course(folder: Path) -> list[Unit]:
    """All of the lessons in a fixed, mixed order, so that any first part is a fair sample."""
    embed = TrainedChecker(None).embed
    kinds = chain(
        written_units(embed),
        edited_units(folder, embed),
        mismatched_units(folder, embed),
        drill_units(embed, _DRILLS),
        agent_units(folder, embed),
        clinical_units([*own_examples(), *excerpts(folder)], embed),
    )
    units = [unit for unit in kinds if unit]
    random.Random(0).shuffle(units)
    return units


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and dev/")
    parser.add_argument("--share", type=float, default=1.0, help="of the lessons, for a shorter trial")
    parser.add_argument("--output", type=Path, default=SHIPPED_ADAPTER)
    options = parser.parse_args()
    units, checkpoint = course(options.data), options.output.with_suffix(".checkpoint")
    units = units[: round(options.share * len(units))]
    trainer = Trainer(loaded_base(), None, checkpoint)
    for lap, pace in enumerate(_PACES):
        units = trainer.worth_repeating(units) if lap else units
        for _ in tqdm(trainer.learn(units, lap, pace), f"Lap {lap + 1} of {len(_PACES)}", len(units)):
            pass
    trainer.write_adapter(options.output)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
