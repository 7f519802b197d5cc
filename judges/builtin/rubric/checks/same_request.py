"""Whether two instructions ask for the same content."""

from judgeboard.judges.builtin.model.checker import Checker
from judgeboard.judges.rubric.topics import subjects_of, topics_in
from judgeboard.judges.rubric.wording import find

_ENTAILED = 0.7


def ask_for_the_same(first: str, second: str, checker: Checker) -> bool:
    if _differ_in_whose_or_when(first, second):
        return False
    narrow, wide = sorted((subjects_of(first), subjects_of(second)), key=len)
    if not narrow & wide:
        return False
    fewer, more = sorted((topics_in(first), topics_in(second)), key=len)
    is_part_of_it = fewer and fewer <= more and (len(narrow - wide) <= 1 or fewer == more)
    if is_part_of_it or len(fewer & more) >= 2 or 2 * len(narrow & wide) >= len(narrow | wide):
        return True
    return any(one.supported >= _ENTAILED for one in checker.read([(first, second), (second, first)]))


def _differ_in_whose_or_when(first: str, second: str) -> bool:
    """A relative's drinking is not the patient's, nor is past medication current medication."""
    if bool(find("@about_relatives", first)) != bool(find("@about_relatives", second)):
        return True
    times = {
        (bool(find("@about_the_past", one)), bool(find("@about_the_present", one))) for one in (first, second)
    }
    return times == {(True, False), (False, True)}
