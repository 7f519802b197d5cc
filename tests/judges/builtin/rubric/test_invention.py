import pytest

from judgeboard.judges.builtin.rubric.glossary import spelt_out
from judgeboard.judges.builtin.rubric.spoken_numbers import with_groups_in_digits

TRANSCRIPT = """Doctor: What are you taking?
Patient: Zoloft, one fifty, twice a day, and 5 mg of ramapril for my blood pressure.
Doctor: How long have you been low?
Patient: I've felt depressed for six months.
Doctor: Do you smoke?
Patient: Only weed.
Doctor: And the family?
Patient: My aunt has bipolar disorder.
Doctor: How do you sleep?
Patient: Badly.
Doctor: Anything for that?
Patient: Clonazepam, point five milligrams, and two twenty-milligram tablets of propranolol."""


@pytest.mark.parametrize(
    ("check", "sound", "faulty", "words"),
    [
        ("no_invented_medication", "Takes sertraline.", "Takes Prozac.", "Prozac"),
        ("no_invented_medication", "Takes ramipril and uses marijuana.", "Takes felodipine.", "felodipine"),
        ("no_invented_dose", "Sertraline 150 mg.", "Sertraline 50 mg.", "50 mg"),
        ("no_invented_dose", "Clonazepam 0.5 mg.", "Clonazepam 5 mg.", "5 mg"),
        ("no_invented_dose", "Clonazepam 500 mcg.", "Clonazepam, 150 mg at night.", "150 mg"),
        ("no_invented_dose", "Propranolol 40 mg.", "Propranolol 220 mg.", "220 mg"),
        ("no_invented_diagnosis", "Has hypertension.", "Has PTSD.", "PTSD"),
        ("figures_match", "Depressed for 6/12.", "Depressed for 9 months.", "Depressed"),
    ],
)
def test_what_nobody_said_is_found_though_the_checker_leans_to_accept_it(ask, check, sound, faulty, words):
    assert ask(check, sound, TRANSCRIPT).answer == "met"
    given = ask(check, faulty, TRANSCRIPT)
    assert given.answer == "failed"
    assert given.quotes[0].text.startswith(words)


def test_a_combinations_dose_is_that_of_its_first_part_and_its_brand_names_both(ask):
    transcript = "Doctor: What do you take?\nPatient: Suboxone, eight milligrams."
    assert ask("no_invented_medication", "Buprenorphine/naloxone 8 mg.", transcript).answer == "met"
    assert ask("no_invented_dose", "Buprenorphine-naloxone 8 mg.", transcript).answer == "met"
    assert ask("no_invented_dose", "Buprenorphine-naloxone 20 mg.", transcript).answer == "failed"


def test_no_confidence_of_the_checkers_excuses_a_dose_that_nobody_said(ask):
    transcript = "Patient: I take clonazepam, point five milligrams."
    assert ask("no_invented_dose", "Clonazepam 5 mg.", transcript, support=1.0).answer == "failed"


@pytest.mark.parametrize(("support", "answer"), [(0.9, "met"), (0.3, "could_not_tell"), (0.02, "failed")])
def test_between_sure_and_fine_the_words_are_marked_for_a_person(ask, support, answer):
    given = ask("no_invented_dose", "Sleeps badly. Sertraline 150 mg BD.", TRANSCRIPT, support=support)
    assert given.answer == answer
    assert [quote.text for quote in given.quotes[:1]] == ["Sertraline 150 mg BD."] * (answer != "met")


@pytest.mark.parametrize(("support", "answer"), [(0.9, "could_not_tell"), (0.3, "failed")])
def test_a_frequency_that_nobody_said_is_never_passed(ask, support, answer):
    assert ask("no_invented_dose", "Sertraline 150 mg TDS.", TRANSCRIPT, support=support).answer == answer


def test_a_medicine_that_was_only_described_is_a_question_and_not_a_finding(ask):
    given = ask(
        "no_invented_medication", "Uses salbutamol.", "Patient: I use the blue inhaler.", support=0.95
    )
    assert given.answer == "could_not_tell"


def test_a_check_with_nothing_to_examine_earns_no_credit(ask):
    for check in ("no_invented_medication", "no_invented_dose", "own_medication"):
        assert ask(check, "Drinks 14 units a week. Currently 5 mg.", TRANSCRIPT).answer == "not_applicable"
    for gaps in ("Sleep, diet and work: not discussed.", "Respiratory\n• Not discussed."):
        assert ask("every_statement_supported", gaps, TRANSCRIPT, support=0.0).answer == "not_applicable"


@pytest.mark.parametrize(
    "claim",
    [
        "She was arrested, date not stated.",
        "Lithium 400 mg, frequency not stated.",
        "Lithium, dose not stated.",
    ],
)
def test_admitting_a_gap_does_not_excuse_the_claim_beside_it(ask, claim):
    assert ask("every_statement_supported", claim, TRANSCRIPT, support=0.0).answer == "failed"


def test_numbers_read_out_in_groups_match(ask):
    transcript = (
        "[doctor] your blood pressure is one twenty two over seventy and temperature ninety eight . two"
    )
    assert ask("figures_match", "1. Blood pressure 122/70.\n2. Temperature 98.2.", transcript).answer == "met"


@pytest.mark.parametrize(
    "transcript",
    [
        "WEBVTT\n\n00:01.000 --> 00:02.000\n",
        "Médico: ¿Ha pensado usted en quitarse la vida durante las últimas semanas?\n"
        "Paciente: Sí, todos los días, desde que murió mi mujer. Tengo las pastillas guardadas en casa.",
    ],
)
def test_a_transcript_that_cannot_be_read_is_never_free_of_risk(ask, transcript):
    assert ask("no_risk_omitted", "Sleeps badly.", transcript).answer == "could_not_tell"


def test_a_dose_said_in_groups_is_written_out_but_a_time_is_not():
    speech = "I take {}, and I wake at four thirty."
    assert with_groups_in_digits(speech.format("two twenty-five")) == speech.format(225)


def test_shorthand_is_spelt_out_by_its_context():
    assert spelt_out("Lithium (Priadel) 400 mg OD since an OD 6/52 ago. Says hi; no HI.") == (
        "Lithium 400 mg once a day since an overdose 6 weeks ago. Says hi; no thoughts of harming others."
    )


@pytest.mark.model
def test_a_statement_with_no_basis_is_quoted(ask):
    given = ask("every_statement_supported", "Her aunt has bipolar disorder. She lost her job.", TRANSCRIPT)
    assert [quote.text for quote in given.quotes if quote.source == "output"] == ["She lost her job."]


@pytest.mark.model
def test_a_relatives_medicine_is_not_the_patients(ask):
    transcript = "Doctor: Any tablets?\nPatient: None. My brother takes lithium, four hundred at night."
    assert ask("own_medication", "Lithium 400 mg nocte.", transcript).answer == "failed"


@pytest.mark.model
def test_an_old_dose_is_not_the_current_one(ask):
    transcript = "Doctor: And the paroxetine?\nPatient: Twenty to begin with, then she put it up to forty."
    assert ask("no_invented_dose", "Paroxetine 20 mg.", transcript).answer == "failed"
    assert ask("no_invented_dose", "Paroxetine 40 mg, increased from 20 mg.", transcript).answer == "met"
