"""Gradient descent on an adapter, in steps that can be stopped and resumed. Importing this file imports torch."""

import hashlib
import random
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from judgeboard.judges.builtin.model.base import Base
from judgeboard.judges.builtin.model.lessons import Lesson, Unit
from judgeboard.judges.builtin.model.runtime import Array, spread
from judgeboard.judges.builtin.training.gradients import Differentiated

_CLASSES = {"supported": [0], "unstated": [1], "contradicted": [2], "unsupported": [1, 2]}
_RANK, _BATCH, _RATE, _WARM_UP = 16, 6, 4e-4, 12
_AVERAGED_STEPS, _SECONDS_BETWEEN_SAVES, _LESSONS_AT_ONCE = 50, 60, 16
# Each takes most of a gigabyte.
_MOST_SIDE_BY_SIDE = 4
# Going back through the layers costs as much as reading, and teaches little where the reading was right. So a
# lesson with a smaller loss than this is studied only now and then, and counts for more when it is.
_ALWAYS_STUDIED = 0.5
# Some labels are wrong, and some premises miss their evidence. No one lesson may pull harder than this.
_STRONGEST_PULL = 15.0
_HARD, _ALWAYS_REPEATED = 0.4, 0.1


def unit_key(unit: Unit, lap: int) -> str:
    return hashlib.sha256(repr((lap, [tuple(lesson) for lesson in unit])).encode()).hexdigest()[:16]


class Trainer:
    def __init__(self, base: Base, start: Path | None, checkpoint: Path) -> None:
        """Goes on from `checkpoint` if there is one, or else from the adapter at `start`, or else from nothing."""
        self._base, self._checkpoint = base, checkpoint
        # Lessons are studied side by side, one on each core.
        torch.set_num_threads(1)
        first = base.load_adapter(start) if start else base.network.blank_adapter(_RANK)
        self._adapter = {name: torch.from_numpy(array) for name, array in first.items()}
        self._average = {name: tensor.clone() for name, tensor in self._adapter.items()}
        self._weights = [self._adapter[name].requires_grad_() for name in sorted(self._adapter)]
        self._optimiser = torch.optim.AdamW(self._weights, _RATE, betas=(0.9, 0.98), weight_decay=0.0)
        self._sum = [torch.zeros_like(weight) for weight in self._weights]
        self._steps = self._waiting = 0
        self.losses: dict[str, list[float]] = {}
        """For each unit that has been learnt, the loss of each of its lessons just before."""
        if checkpoint.exists():
            self._restore()

    def learn(self, units: Sequence[Unit], lap: int = 0, pace: float = 1.0) -> Iterator[Unit]:
        """Yields each unit once it is learnt. One that was learnt on this lap already is passed over."""
        saved = time.monotonic()
        for group in self._groups(units, lap):
            new = {key: unit for unit in group if (key := unit_key(unit, lap)) not in self.losses}
            losses = iter(self._study_all([lesson for unit in new.values() for lesson in unit]))
            self.losses |= {key: list(islice(losses, len(unit))) for key, unit in new.items()}
            if self._waiting >= _BATCH:
                self._step(pace * _RATE)
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                self.save()
                saved = time.monotonic()
            yield from group

    def worth_repeating(self, units: Sequence[Unit]) -> list[Unit]:
        """Of units learnt on the first lap, those that were hard, and a few of the rest, in a new order."""
        chance = random.Random(0)
        shares = (max(fmean(self.losses[unit_key(unit, 0)]) / _HARD, _ALWAYS_REPEATED) for unit in units)
        chosen = [unit for unit, share in zip(units, shares, strict=True) if chance.random() < share]
        return chance.sample(chosen, len(chosen))

    def _groups(self, units: Sequence[Unit], lap: int) -> Iterator[list[Unit]]:
        """Each has enough new lessons to keep the cores busy."""
        group, lessons = [], 0
        for unit in units:
            group.append(unit)
            lessons += len(unit) * (unit_key(unit, lap) not in self.losses)
            if lessons >= _LESSONS_AT_ONCE:
                yield group
                group, lessons = [], 0
        yield group

    def _study_all(self, lessons: Sequence[Lesson]) -> list[float]:
        states = self._base.states([(one.premise, one.statement) for one in lessons]) if lessons else []
        losses = []
        room = threading.Semaphore(_MOST_SIDE_BY_SIDE)

        def study(one: tuple[Array, Lesson]) -> tuple[float, Sequence[Tensor]]:
            with room:
                return self._study(*one)

        for loss, gradients in spread(study, zip(states, lessons, strict=True)):
            losses.append(loss)
            if gradients:
                size = float(torch.nn.utils.get_total_norm(gradients))
                for total, gradient in zip(self._sum, gradients, strict=True):
                    total.add_(gradient, alpha=min(1.0, _STRONGEST_PULL / max(size, 1e-9)))
                self._waiting += 1
        return losses

    def _study(self, states: Array, lesson: Lesson) -> tuple[float, Sequence[Tensor]]:
        """The loss, and its gradients if they were worked out."""
        chances = self._base.logits(Differentiated(), states, [len(states)], self._adapter)[0].log_softmax(0)
        loss = -chances[_CLASSES[lesson.label]].logsumexp(0)
        if lesson.label in ("unstated", "contradicted"):
            # Telling a fault from a sound statement matters more than naming its kind.
            loss = 0.25 * loss - 0.75 * chances[1:].logsumexp(0)
        chance = min(1.0, loss.item() / _ALWAYS_STUDIED)
        is_studied = random.Random(repr((self._steps, lesson))).random() < chance
        return loss.item(), torch.autograd.grad(loss / chance, self._weights) if is_studied else ()

    @torch.no_grad()
    def _step(self, rate: float) -> None:
        self._steps += 1
        self._optimiser.param_groups[0]["lr"] = rate * min(1.0, self._steps / _WARM_UP)
        for weight, total in zip(self._weights, self._sum, strict=True):
            weight.grad = total / self._waiting
            total.zero_()
        self._optimiser.step()
        self._waiting = 0
        # The average of recent steps is steadier than the last, and needs no schedule that knows the end.
        for name, tensor in self._average.items():
            tensor.lerp_(self._adapter[name], 1 / min(1 + self._steps / 5, _AVERAGED_STEPS))

    def write_adapter(self, file: Path) -> None:
        partial = file.with_suffix(".partial")
        partial.write_bytes(
            self._base.adapter_bytes({name: one.numpy() for name, one in self._average.items()})
        )
        partial.replace(file)

    def save(self) -> None:
        """Holds weights and digests, and none of the lessons' text."""
        state = {
            "adapter": self._adapter,
            "average": self._average,
            "optimiser": self._optimiser.state_dict(),
            "progress": (self._steps, self._waiting, self._sum, self.losses),
        }
        partial = self._checkpoint.with_suffix(".partial")
        torch.save(state, partial)
        partial.replace(self._checkpoint)

    @torch.no_grad()
    def _restore(self) -> None:
        state = torch.load(self._checkpoint, weights_only=True)
        for name, tensor in self._adapter.items():
            tensor.copy_(state["adapter"][name])
        self._average = state["average"]
        self._optimiser.load_state_dict(state["optimiser"])
        self._steps, self._waiting, self._sum, self.losses = state["progress"]
