import asyncio

from judgeboard.api.recorder import Recorder
from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.handover import record_of_call
from judgeboard.judges.gate.loop import Gate
from judgeboard.storage.payments.records import load_record, store_records


def test_a_key_that_is_taken_fails_only_its_own_call(server, database):
    gate, enquiry = Gate.configured("openai-compat:m"), Enquiry.checked("", "Fees apply.", "Fees apply.")
    first, *group = (
        record_of_call(enquiry, gate.decide(enquiry), caller_gone=False, key=key) for key in "abac"
    )
    store_records(database, [first])

    async def main():
        recorder = Recorder()
        return await asyncio.gather(*map(recorder.store, group), return_exceptions=True)

    assert [outcome and outcome.record.id for outcome in asyncio.run(main())] == [None, first.id, None]
    assert [bool(load_record(database, record.id)) for record in group] == [True, False, True]
