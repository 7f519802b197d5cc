import pytest

from judgeboard.judges.text.transcripts import read_transcript

ASKED, ANSWERED, ADDED = "Have you thought of suicide?", "No, I never have.", "By 10:30 I am asleep."
FORMS = {
    "roles": f"Doctor: {ASKED}\nPatient: {ANSWERED}\n{ADDED}",
    "one line": f"Doctor: {ASKED} Patient: {ANSWERED} {ADDED}",
    "brackets": f"[doctor] {ASKED}\n[patient] {ANSWERED}\n{ADDED}",
    "bold": f"**Doctor:** {ASKED}\n\n**Patient:** {ANSWERED} {ADDED}",
    "initials": f"Q: {ASKED}\nA: {ANSWERED} {ADDED}",
    "numbered": f"Speaker 2: {ASKED}\nSpeaker 1: {ANSWERED} {ADDED}",
    "stamp first": f"[00:01:02] SPEAKER_00: {ASKED}\r\n[00:01:09] SPEAKER_01: {ANSWERED}\r\n{ADDED}",
    "stamp last": f"Speaker 1 (00:05): {ASKED}\nSpeaker 2 (00:09): {ANSWERED} {ADDED}",
    "name above": f"Ana Ruiz   0:05\n{ASKED}\n\nTom Hale   0:09\n{ANSWERED} {ADDED}",
    "zoom captions": f"[Ana Ruiz] 10:01:02\n{ASKED}\n\n[Tom Hale] 10:01:09\n{ANSWERED} {ADDED}",
    "teams": (
        f"\ufeffWEBVTT\r\n\r\nNOTE recorded with consent\r\n\r\n9f1c-4e/12-0\r\n00:00:05.000 --> 00:00:09.000\r\n"
        f"<v Ruiz, Ana>{ASKED}</v>\r\n\r\n9f1c-4e/13-0\r\n00:00:09.000 --> 00:00:11.000\r\n"
        f"<v Hale, Tom>{ANSWERED}\r\n{ADDED}</v>\r\n"
    ),
    "zoom": (
        f"WEBVTT\n\n1\n00:00:05.000 --> 00:00:09.000\nDr. Ruiz: {ASKED}\n\n"
        f"2\n00:00:09.000 --> 00:00:11.000\nTom Hale (he/him): {ANSWERED} {ADDED}\n"
    ),
    "subrip": (
        f"1\n00:00:05,000 --> 00:00:09,000\nSpeaker 1: {ASKED}\n\n"
        f"2\n00:00:09,000 --> 00:00:11,000\nSpeaker 2: {ANSWERED} {ADDED}\n"
    ),
}


@pytest.mark.parametrize("transcript", FORMS.values(), ids=FORMS)
def test_the_question_is_the_clinicians_in_every_form(transcript):
    said = read_transcript(transcript)
    assert [(one.role, one.text) for one in said] == [
        ("clinician", ASKED),
        ("patient", ANSWERED),
        ("patient", ADDED),
    ]
    assert [transcript[slice(*one.span)] for one in said] == [ASKED, ANSWERED, ADDED]


def test_a_sentence_cut_between_cues_is_rejoined():
    transcript = (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Dr Ruiz>Do you take it?</v>\n\n"
        "00:02.000 --> 00:03.000\n<v Tom>I have, um, not</v>\n\n"
        "00:03.000 --> 00:04.000\n<v Tom>taken it since A&amp;E.</v>"
    )
    assert read_transcript(transcript)[-1].text == "I have, not taken it since A&E."


def test_someone_who_talks_about_the_patient_is_a_companion():
    transcript = (
        "Speaker 1: How have you been?\nSpeaker 3: She hides in her room, and I worry that she cuts.\n"
        "Speaker 2: I'm fine. I just like my room."
    )
    roles = {one.speaker: one.role for one in read_transcript(transcript)}
    assert roles == {"speaker 1": "clinician", "speaker 2": "patient", "speaker 3": "companion"}


@pytest.mark.parametrize("label", ["", "Room 4: "])
def test_no_role_is_guessed_when_speakers_are_not_told_apart(label):
    said = read_transcript(f"{label}{ASKED}\n{label}{ANSWERED}")
    assert [(one.role, one.text) for one in said] == [("unknown", ASKED), ("unknown", ANSWERED)]
