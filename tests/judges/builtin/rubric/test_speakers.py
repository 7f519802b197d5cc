import pytest

from judgeboard.judges.builtin.rubric.speakers import spoken_sentences


@pytest.mark.parametrize(
    "transcript",
    [
        "Doctor: When?\nPatient: At noon.\nBy 10:30 I was asleep.",
        "[doctor] When?\n[patient] At noon.\nBy 10:30 I was asleep.",
        "[00:01:02] DOCTOR: When?\r\n[00:01:09] PATIENT: At noon.\r\nBy 10:30 I was asleep.",
        "**Doctor:** When?\n\n**Patient:** At noon. By 10:30 I was asleep.",
        "Doctor: When? Patient: At noon. By 10:30 I was asleep.",
    ],
)
def test_speakers_are_read_however_they_are_labelled(transcript):
    assert [(speaker, transcript[slice(*span)]) for speaker, span in spoken_sentences(transcript)] == [
        ("doctor", "When?"),
        ("patient", "At noon."),
        ("patient", "By 10:30 I was asleep."),
    ]
