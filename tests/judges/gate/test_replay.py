"""Replaying suites and real traffic."""

import csv
import io
from dataclasses import replace

import pytest

from judgeboard.judges.gate import replay
from judgeboard.judges.gate.desk import close_case
from judgeboard.judges.gate.files import read_cases
from judgeboard.judges.gate.intake import grounds_of
from judgeboard.judges.gate.policies import Changes
from judgeboard.judges.gate.scenarios import SUITE_COLUMNS, read_suite, write_suite
from judgeboard.judges.gate.traffic import traffic_policies, write_affected
from judgeboard.storage.chain import verify
from judgeboard.storage.changes import list_changes
from judgeboard.storage.errors import InputError
from judgeboard.storage.payments.grounds import Grounds, Source, Turn
from judgeboard.storage.payments.replays import load_replay
from judgeboard.storage.payments.scenarios import Scenario, load_suite, save_scenarios
from judgeboard.storage.payments.search import Search
from judgeboard.storage.uploads import UserFile
from tests.support.desk import FASTER, POLICY, by_the_period, escalated, live, run_job
from tests.support.model_server import DROP

SUITE = [
    Scenario("Right", "When?", grounds_of(POLICY), "It takes 5-10 business days.", "delivered"),
    Scenario("Wrong", "When?", grounds_of(POLICY), "It takes 3-5 business days.", "rewritten"),
    Scenario("No answer", "When?", grounds_of(POLICY), "Hello.", "escalated"),
]


@pytest.fixture(autouse=True)
def _suite(database, server):
    server.respond = by_the_period
    save_scenarios(database, "refunds", SUITE)


def changing(policies, text):
    saved = next(iter(policies.values())).source
    return Changes.checked({saved: replace(saved, text=text)})


def tried(database, text):
    policies = replay.suite_policies(load_suite(database, "refunds"))
    changes = changing(policies, text)
    tickets = changes.hand_over(database, policies)
    return run_job(database, "replay", suite="refunds", generator=None, policies=tickets), changes


def counts(database, job):
    """Flipped, answers now wrong, unmet expectations and outdated answers."""
    rows = load_replay(database, job.id)
    found = [
        (one.flipped, one.saved_verdict == "fail", one.unmet, bool(one.outdated_record_id)) for one in rows
    ]
    return [sum(column) for column in zip(*found, strict=True)]


def test_each_change_is_compared_with_the_present_policy(database):
    job, changes = tried(database, FASTER)
    assert counts(database, job) == [2, 2, 2, 0]
    replay.save_policy(database, job, changes, "Lead")
    assert counts(database, tried(database, f"{FASTER} Thank you.")[0]) == [0, 0, 2, 2]
    assert counts(database, tried(database, POLICY)[0]) == [2, 2, 0, 2]
    assert [one.person for one in list_changes(database, "policy", "refunds")] == ["Lead"]
    assert verify(database).fault is None


def test_an_accepted_suite_passes_check_expected(database, cli, tmp_path):
    def checked():
        (tmp_path / "suite.csv").write_bytes(write_suite(load_suite(database, "refunds"), "csv"))
        return cli("gate", tmp_path / "suite.csv", "--check-expected", "--judge", "ollama:m").status

    job, changes = tried(database, FASTER)
    replay.save_policy(database, job, changes, "Lead")
    assert checked() == 1
    replay.accept_results(database, job, Changes({}), "Lead")
    assert checked() == 0
    assert counts(database, tried(database, FASTER)[0]) == [0, 0, 0, 0]


def test_a_replay_that_judged_nothing_allows_no_saving(database, server):
    server.respond = lambda call: DROP
    job, changes = tried(database, FASTER)
    assert job.status == "failed"
    with pytest.raises(InputError):
        replay.save_policy(database, job, changes, "Lead")


@pytest.mark.parametrize("take_up", [replay.save_policy, replay.accept_results])
def test_a_colleagues_later_change_is_never_undone(database, take_up):
    mine, theirs = tried(database, FASTER), tried(database, "Refunds take 1-2 business days.")
    replay.save_policy(database, *theirs, "Quick")
    with pytest.raises(InputError, match="has changed since"):
        take_up(database, *mine, "Slow")
    assert "1-2" in load_suite(database, "refunds")[0].grounds.text


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "sources",
    [
        (Source(POLICY),),
        (Source(POLICY, "Refunds", "07"), Source("=Never mention £5.", internal=True)),
        (Source('["looks", "like a list"]'),),
        (Source("A policy.\n\nTransaction:\nis a heading of its own."),),
    ],
)
def test_a_typed_scenario_comes_back_from_its_file(kind, sources):
    for transaction in ('{"amount": "£49.99"}', ""):
        grounds = Grounds(sources, transaction, (Turn("user", "Hi"), Turn("assistant", "Yes?")))
        suite = [Scenario("=007", "-£5?", grounds, "'+1", "rewritten", "@Soon.", "0042", "0123456789abcdef")]
        assert (
            read_suite(read_cases(UserFile(f"s.{kind}", write_suite(suite, kind)), also=SUITE_COLUMNS))
            == suite
        )


def test_a_suite_exported_by_the_first_release_opens():
    rows = "name,question,policy,transaction,answer,expected,final_answer\r\n"
    rows += f"One,When?,{POLICY},status: paid,Soon.,rewritten,Later.\r\n"
    read = read_cases(UserFile("suite.csv", rows.encode("utf-8-sig")), also=SUITE_COLUMNS)
    assert read_suite(read) == [
        Scenario("One", "When?", grounds_of(POLICY, "status: paid"), "Soon.", "rewritten", "Later.")
    ]


def test_real_traffic_lists_the_customers_whose_answer_would_now_be_wrong(database):
    def version(number):
        return [{"text": POLICY, "title": "Refunds", "version": number}]

    live(POLICY, context=version("2"), customer="told by the gate")
    live(
        "It takes 5-10 days, or 3-5 days.",
        context=[{**version("2")[0], "text": f"{POLICY} Or 3-5."}],
        customer="unchanged",
    )
    live(POLICY, context=version("1"), customer="older version")
    escalated(context=version("2"), customer="still waiting")
    close_case(database, escalated(context=version("2"), customer="told by a lead"), "Lead", POLICY)
    policies = traffic_policies(database, Search("live", policy_title="Refunds", policy_version="2"))
    chosen = {"first_day": "2020-01-01", "last_day": None, "title": "Refunds", "version": "2"}
    job = run_job(
        database, "traffic", chosen=chosen, policies=changing(policies, FASTER).hand_over(database, policies)
    )
    rows = list(csv.DictReader(io.StringIO(write_affected(database, job.id).decode("utf-8-sig"))))
    assert [row["customer"] for row in rows] == ["told by the gate", "told by a lead"]
    assert (job.status, job.total, job.message) == ("done", 4, "Left out, with no answer yet: 1.")
