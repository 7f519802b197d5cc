import numpy as np
import pytest

from judgeboard.judges.builtin.model.checker import Reading, shipped_checker
from judgeboard.judges.builtin.rubric.judge import BuiltinRubricJudge
from judgeboard.judges.rubric.answers import Item
from judgeboard.judges.rubric.rubrics import load_rubrics

CHECKS = {
    check.id: check
    for _, rubric in load_rubrics()
    for dimension in rubric.dimensions
    for check in dimension.checks
}


class ScriptedChecker:
    """Gives every statement the same support, so that a test shows what the code makes of that reading."""

    version = "scripted"

    def __init__(self, support):
        self.support = support

    def read(self, pairs):
        return [Reading(self.support, 1 - self.support, 0.0) for _ in pairs]

    def embed(self, texts):
        return np.zeros((len(texts), 384), dtype=np.float32)


@pytest.fixture
def ask(request):
    """Answers one shipped check, and holds every quote to the text that it claims to come from.

    Tests marked `model` get the real checker.
    """

    def answer(
        check_id, output=None, transcript=None, *, prompt="Write the section.", others=(), support=0.7
    ):
        is_real = request.node.get_closest_marker("model")
        checkers = [shipped_checker()] if is_real else [ScriptedChecker(support)] * 2
        item = Item(prompt, output, transcript, others)
        given = BuiltinRubricJudge(*checkers).answer([CHECKS[check_id]], item).by_check[check_id]
        for quote in given.quotes:
            assert getattr(item, quote.source)[slice(*quote.span)] == quote.text
        assert given.reason
        return given

    return answer
