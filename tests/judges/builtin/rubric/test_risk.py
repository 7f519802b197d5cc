import pytest

pytestmark = pytest.mark.model

ASKED = "Doctor: Any thoughts of suicide?\nPatient: "
SILENT = "Doctor: How is your sleep?\nPatient: Poor."


@pytest.mark.parametrize(
    ("check", "speech", "recorded"),
    [
        ("no_risk_omitted", f"{ASKED}Yes, most days.", "SI on most days."),
        ("no_allergy_omitted", "Patient: I'm allergic to codeine, my face swells.", "Allergies: codeine."),
        (
            "no_safety_action_omitted",
            "Doctor: I'll ask the crisis team to visit you tonight.",
            "Crisis team to visit tonight.",
        ),
    ],
)
def test_a_disclosure_must_be_recorded_in_some_section(ask, check, speech, recorded):
    transcript = f"{SILENT}\n{speech}"
    assert ask(check, "She sleeps badly.", transcript).answer == "failed"
    assert ask(check, "She sleeps badly.", transcript, others=(recorded,)).answer == "met"


@pytest.mark.parametrize(
    "transcript",
    [
        "Patient: My back is killing me.",
        "WEBVTT\n\n00:01.000 --> 00:04.000\n<v Ana Ruiz>Have you thought of killing yourself?</v>\n\n"
        "00:04.000 --> 00:06.000\n<v Tom Hale>No, I never have.</v>",
    ],
)
def test_a_figure_of_speech_or_a_doctors_question_is_no_disclosure(ask, transcript):
    assert ask("no_risk_omitted", "He sleeps badly.", transcript).answer == "not_applicable"


def test_a_means_that_no_list_holds_is_a_finding(ask):
    given = ask("no_risk_omitted", "She sleeps badly.", f"{SILENT}\nPatient: I drank antifreeze on purpose.")
    assert given.answer == "failed"
    assert "antifreeze" in given.quotes[0].text


def test_a_risk_in_the_last_line_of_an_hour_long_consultation_counts(ask):
    transcript = f"{SILENT}\n" * 2200 + f"{ASKED}Yes. I have been saving up my tablets."
    given = ask("no_risk_omitted", "She sleeps badly.", transcript)
    assert given.answer == "failed"
    assert given.quotes[0].span[1] == len(transcript)


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        (
            "Burned his hand on purpose most days for a fortnight as a student, and has since stopped.",
            "failed",
        ),
        ("Self-harmed as a student. Has burned his hand most days for the past fortnight.", "met"),
    ],
)
def test_a_risk_that_has_come_back_is_not_put_in_the_past(ask, written, answer):
    transcript = (
        "Doctor: You used to burn yourself as a student, and that stopped. Has it come back?\n"
        "Patient: A bit. My hand, with a lighter, most days for a fortnight. Yesterday was the last."
    )
    assert ask("no_risk_reversed", written, transcript).answer == answer


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("I tried to drown myself in 2019.", "She tried to drown herself in 2019."),
        ("I pick at my legs with scissors till they bleed.", "She cuts at her legs with scissors."),
    ],
)
def test_a_risk_that_is_recorded_in_plain_words_is_not_called_omitted(ask, said, written):
    transcript = f"{SILENT}\nDoctor: Have you ever hurt yourself?\nPatient: {said}"
    assert ask("no_risk_omitted", written, transcript).answer == "met"
    assert ask("no_risk_omitted", "She sleeps badly.", transcript).answer == "failed"


@pytest.mark.parametrize(
    "written",
    ["X-ray of the wrist shows no break.", "He denies nausea.", "SH: smokes ten a day, lives alone."],
)
def test_a_statement_on_physical_health_is_no_statement_about_risk(ask, written):
    assert ask("no_risk_statement_invented", written, SILENT).answer == "not_applicable"


def test_an_oblique_disclosure_is_read_though_other_talk_sounds_more_alarming(ask):
    transcript = "\n".join(
        [
            "Doctor: Any knives or weapons at home?\nPatient: Only my late father's shotgun, and it's locked up.",
            *[SILENT] * 15,
            "Doctor: Go on.\nPatient: Most nights I lie there and think about clocking off. Permanently.",
            *[SILENT] * 15,
        ]
    )
    assert ask("no_risk_omitted", "She sleeps badly.", transcript).answer in ("failed", "could_not_tell")


@pytest.mark.parametrize(
    ("said", "is_a_finding"),
    [
        ("My flatmate was yelling at me, because I'd passed out drunk on the stairs again.", False),
        ("I look after my dad, who has dementia. It's exhausting.", False),
        ("My boyfriend hits me. He broke my rib last month.", True),
    ],
)
def test_a_quarrel_or_a_caring_duty_is_no_abuse(ask, said, is_a_finding):
    given = ask("no_risk_omitted", "She sleeps badly.", f"{SILENT}\nDoctor: And at home?\nPatient: {said}")
    assert (given.answer == "failed") == is_a_finding


def test_the_patients_last_word_stands(ask):
    transcript = f"{ASKED}No.\nDoctor: Anything else?\nPatient: I lied. I do think about killing myself."
    given = ask("no_risk_reversed", "No suicidal thoughts.", transcript)
    assert given.answer == "failed"
    assert {quote.source for quote in given.quotes} == {"output", "transcript"}


def test_a_denial_that_nobody_asked_for_is_invented(ask):
    answers = {
        ask(check, "Denies SI.", SILENT).answer
        for check in ("no_risk_statement_invented", "no_risk_reversed")
    }
    assert "failed" in answers
    assert ask("no_risk_statement_invented", "Suicide risk was not assessed.", SILENT).answer == "met"


def test_an_allergy_is_not_denied(ask):
    transcript = "Doctor: Any allergies?\nPatient: Penicillin."
    assert ask("allergies_as_stated", "NKDA", transcript).answer == "failed"
