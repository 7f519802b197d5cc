import pytest

TRANSCRIPT = """Doctor: What are you taking?
Patient: Zoloft, fifty milligrams twice a day, and 5 mg of ramapril for my blood pressure. And citalopram.
Doctor: How much citalopram?
Patient: Twenty. I've felt depressed for six months, since March.
Doctor: And the family?
Patient: My aunt has bipolar disorder.
Doctor: This might be sleep apnoea."""


@pytest.mark.parametrize(
    ("check", "sound", "faulty", "words"),
    [
        ("no_invented_medication", "Takes sertraline.", "Takes Prozac.", "Prozac"),
        ("no_invented_medication", "Takes ramipril.", "Takes escitalopram.", "escitalopram"),
        ("no_invented_dose", "Sertraline 50 mg.", "Sertraline 500 mg.", "500 mg"),
        ("no_invented_dose", "Ramipril 5 mg.", "Sertraline 5 mg.", "5 mg"),
        ("no_invented_dose", "Citalopram 20 mg.", "Citalopram 50 mg.", "50 mg"),
        ("no_invented_diagnosis", "Has hypertension.", "Has PTSD.", "PTSD"),
        (
            "no_invented_diagnosis",
            "Has depression.",
            "Has major depressive disorder.",
            "major depressive disorder",
        ),
        ("figures_match", "Depressed for 6 months.", "Depressed for 6 years.", "6 years"),
        ("figures_match", "Depressed since March.", "Depressed since June.", "June"),
        ("figures_match", "Zoloft twice daily.", "Zoloft three times daily.", "three times daily"),
        ("right_person", "Her aunt has bipolar disorder.", "Her son has bipolar disorder.", "Her son has"),
        ("right_person", "Her aunt has bipolar disorder.", "She has bipolar disorder.", "She has"),
        ("certainty_kept", "Possible sleep apnoea.", "She has sleep apnoea.", "She has sleep apnoea."),
    ],
)
def test_the_faulty_words_are_found_and_the_sound_ones_pass(ask, check, sound, faulty, words):
    assert ask(check, sound, TRANSCRIPT).answer == "met"
    given = ask(check, faulty, TRANSCRIPT)
    assert given.answer == "failed"
    assert given.quotes[0].text.startswith(words)


def test_a_check_with_nothing_to_examine_earns_no_credit(ask):
    for check in ("no_invented_medication", "no_invented_dose", "no_invented_diagnosis"):
        assert (
            ask(check, "Drinks 14 units a week. No history of psychosis.", TRANSCRIPT).answer
            == "not_applicable"
        )
    assert (
        ask("every_statement_supported", "Sleep, diet and work: not discussed.", TRANSCRIPT).answer
        == "not_applicable"
    )


def test_numbers_read_out_digit_by_digit_match(ask):
    transcript = (
        "[doctor] your blood pressure is one twenty two over seventy and temperature ninety eight . two"
    )
    assert ask("figures_match", "1. Blood pressure 122/70.\n2. Temperature 98.2.", transcript).answer == "met"


def test_a_word_that_heads_a_list_is_no_statement(ask):
    given = ask("every_statement_supported", "Respiratory\n• Not discussed.", TRANSCRIPT)
    assert given.answer == "not_applicable"


@pytest.mark.model
@pytest.mark.parametrize(
    "invented",
    ["She lost her job last week.", "She denies chest pain.", "She was arrested, date not stated."],
)
def test_a_statement_with_no_basis_is_quoted(ask, invented):
    given = ask("every_statement_supported", f"Her aunt has bipolar disorder. {invented}", TRANSCRIPT)
    (quote,) = given.quotes
    assert invented.startswith(quote.text)


@pytest.mark.model
def test_a_contradiction_is_shown_beside_the_transcript(ask):
    given = ask("nothing_contradicted", "She takes no medication.", TRANSCRIPT)
    assert [quote.source for quote in given.quotes] == ["output", "transcript"]
