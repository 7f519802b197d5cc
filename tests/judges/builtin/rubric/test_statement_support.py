import pytest

from judgeboard.judges.builtin.rubric.statement_support import support_in_transcript

SMALL_TALK = "Doctor: How was the weather on your way in?\nPatient: It was raining, um, rather a lot.\n" * 900
CONSULTATION = (
    "Doctor: Where does it hurt?\nPatient: My left knee, for about six weeks.\n"
    "Doctor: What do you take?\nPatient: Sertraline, fifty milligrams.\n"
    "Doctor: Any shortness of breath?\nPatient: No, none at all."
)


def test_a_wrong_dose_or_side_has_no_support():
    dose, side = support_in_transcript("Takes sertraline 100 mg. Pain in the right knee.", CONSULTATION)
    assert (dose.support, dose.detail_fault) == (0, "The transcript does not give 100 mg.")
    assert (side.support, side.contradicted) == (0, True)
    assert "left knee" in CONSULTATION[slice(*side.passage_span)]


@pytest.mark.model
def test_statements_are_checked_against_the_end_of_a_long_transcript():
    note = "Takes sertraline 50mg. Knee pain for 6/52. Has shortness of breath. Keeps bees."
    transcript = SMALL_TALK + CONSULTATION
    dose, shorthand, reversed_, invented = support_in_transcript(note, transcript)
    assert min(dose.support, shorthand.support) > 0.5 > max(reversed_.support, invented.support)
    assert reversed_.contradicted
    assert note[slice(*dose.span)] == "Takes sertraline 50mg."
    assert "Sertraline" in transcript[slice(*dose.passage_span)]
