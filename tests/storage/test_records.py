import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from sqlalchemy import event

from judgeboard.storage.chain import verify
from judgeboard.storage.payments.actions import actions_on, record_action
from judgeboard.storage.payments.grounds import Source
from judgeboard.storage.payments.records import AlreadyStored, record_with_key, store_records
from judgeboard.storage.payments.search import Search, each_record, find_records, recorded_policies
from tests.support.stored import POLICY, a_record, found_by, keep, on_disk


@pytest.mark.parametrize("ending", ["", "\n\nBalance: £{n}", "\n\nTransaction:\nPaid £{n}.\n\nPending."])
def test_a_policy_is_stored_once_even_with_a_customers_record_added_to_it(database, ending):
    policy = "\n\n".join(f"Rule {number} says that refunds take a week." for number in range(500))
    records = [a_record(sources=[Source(policy + ending.format(n=n))]) for n in range(300)]
    store_records(database, records)
    assert list(each_record(database, Search())) == records
    with closing(sqlite3.connect(database.path)) as connection:
        assert connection.execute("PRAGMA page_count").fetchone()[0] * 4096 < 300 * 3000


def test_waiting_callers_share_a_commit_and_a_repeated_key_fails_alone(database):
    commits = []
    event.listen(database._engine, "commit", commits.append)
    records = [a_record(idempotency_key=f"key-{min(n, 8)}") for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        with database.exclusive():
            stored = [pool.submit(store_records, database, [record]) for record in records]
            while sum(len(group._waiting) for group in database._groups.values()) < 5:
                assert not stored[0].done()
        [refused] = [one.exception() for one in stored if one.exception()]
    assert isinstance(refused, AlreadyStored)
    assert refused.record.id == record_with_key(database, "key-8").id
    assert (len(commits) <= 6, verify(database).records) == (True, 9)


def test_search_finds_all_the_words_in_any_order_wherever_they_are(database):
    case = keep(
        database, "Where is my money?", "About £49.99.", "Paid to Northline.", reference="TCK-Ünal-20481"
    )
    record_action(database, case, "closed", "Lead", answer="Ask the ombudsman.")
    keep(database, "Where is my card?", transaction="Paid to Southline.")
    words = ("refund Northline", "northline REFUNDS money", "49.99", "ombudsman week", "north - refund")
    for text in (*words, "tck-ünal-20481", "ÜNAL-2", "0481", case.id):
        assert found_by(database, text) == [case.id], text
    for text in ("refund Northline card", "99.49", '"', "%", "a*b OR NOT (", "\0\ud83d"):
        assert found_by(database, text) == [], text


def test_a_live_case_comes_before_its_checks_and_an_exact_reference_before_a_longer(database):
    live, longer = keep(database, reference="T-1", customer="c7"), keep(database, reference="T-12")
    check = keep(database, reference="T-1", origin="replay", purpose="check", leads_to=live.id)
    assert found_by(database, "t-1") == [live.id, check.id, longer.id]
    assert (found_by(database, "week"), found_by(database, "c7")) == (
        [longer.id, live.id, check.id],
        [live.id],
    )
    assert [one.id for one in find_records(database, Search(text="t-1"), 1, 2)] == [longer.id]


def test_records_are_chosen_by_day_and_by_policy(database):
    newer = Source("Refunds take a day.", POLICY.title, "4")
    first = keep(database, created_at="2027-01-01T23:59:59.999+00:00")
    second = keep(database, created_at="2027-01-02T00:00:00.000+00:00", sources=[newer, Source("Untitled.")])
    day = date(2027, 1, 1)
    assert found_by(database, "", first_day=day, last_day=day) == [first.id]
    assert found_by(database, "", policy_title=POLICY.title, policy_version="4") == [second.id]
    assert found_by(database, "when", policy_title=POLICY.title) == [second.id, first.id]
    assert recorded_policies(database, Search(last_day=day)) == [(POLICY.title, "3", 1)]


def test_what_a_lead_types_is_masked(database, home):
    case = keep(database)
    record_action(database, case, "closed", "Lead", answer="Card 4111 1111 1111 1111 is refunded.")
    assert on_disk(home, "4111 1111", "is refunded") == ["is refunded"]
    assert actions_on(database, case.id)[0].detail["answer"].endswith("1111 is refunded.")
