"""The size of 100,000 records on one policy, and how long a live call waits behind prune, erase and import.

python -m benchmarks.retention DATA_FOLDER SCRATCH_FOLDER [STEP ...]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from judgeboard.judges.gate.enquiry import Enquiry
from judgeboard.judges.gate.loop import Gate
from judgeboard.judges.gate.recording import record_of
from judgeboard.judges.rubric.rubrics import load_rubrics
from judgeboard.storage.chain import new_id
from judgeboard.storage.database import open_database
from judgeboard.storage.payments.grounds import Source
from judgeboard.storage.payments.records import Record, store_records
from judgeboard.storage.schema import timestamp
from tests.support.model_server import ModelServer, fail
from tests.support.stored import keep

RECORDS, DAYS, POLICY_BYTES = 100_000, 100, 20_000
COMMANDS = {
    "erase": ["erase", "--customer", "customer-7", "--yes"],
    "prune": ["prune", "--payment-days", "90", "--include-spared"],
    "import": ["import", "scores.json"],
    "verify": ["verify"],
}


def real_records(data: Path) -> list[Record]:
    """The gate's own results for the bank's drafts, with a scripted judge that fails one in five."""
    rows = [json.loads(line) for line in (data / "dev/support_bank.jsonl").read_text().splitlines()][:100]
    enquiries = [
        Enquiry.checked(
            row["question"],
            row["policy"],
            row["answer"],
            transaction=row.get("transaction"),
            history=row.get("history"),
        )
        for row in rows
    ]
    pages = "\n\n".join(dict.fromkeys(one.text for enquiry in enquiries for one in enquiry.grounds.sources))
    policy = (Source((pages * 9)[:POLICY_BYTES], "Policy", "1"),)
    server = ModelServer()
    os.environ.update(server.environment())
    gate, records = Gate.configured("ollama:m"), []
    for number, enquiry in enumerate(enquiries):
        server.script(*[fail((enquiry.draft or "")[:60])] * (number % 5 == 0))
        kept = replace(enquiry, grounds=replace(enquiry.grounds, sources=policy))
        records.append(record_of(kept, gate.decide(enquiry), "live"))
    server.stop()
    return records


def build(data: Path) -> None:
    draw, models, database = random.Random(0), real_records(data), open_database()
    for day in range(DAYS):
        moment = timestamp(datetime.now(UTC) - timedelta(days=DAYS - day - 0.5))
        copies = [
            replace(
                model,
                id=new_id(),
                created_at=moment,
                question=f"{model.question} My payment is {new_id()}.",
                reference=f"TCK-{new_id()}",
                customer=f"customer-{draw.randrange(RECORDS // 5)}",
                idempotency_key=new_id(),
                request_digest=new_id() * 2,
            )
            for model in draw.choices(models, k=RECORDS // DAYS)
        ]
        store_records(database, copies)
    database.close()
    print(f"{RECORDS:,} records take {database.path.stat().st_size / 1e6:.0f} MB")


def write_scores(path: Path) -> None:
    dimensions = [
        one.id for kind, rubric in load_rubrics() if kind == "output_quality" for one in rubric.dimensions
    ]
    same = {"rubric": "output_quality", "status": "scored", "score": 5}
    scores = [
        {**same, "prompt_name": f"Section {number % 10}", "case": f"c{number // 10}", "dimension": dimension}
        for number in range(RECORDS // len(dimensions))
        for dimension in dimensions
    ]
    path.write_text(json.dumps({"format": 1, "run_id": new_id(), "judge": "theirs", "scores": scores}))


def behind(words: list[str], folder: Path) -> None:
    """Store a record every 50 ms for as long as the command runs."""
    database, waits, began = open_database(), [], time.monotonic()
    keep(database)
    command = subprocess.Popen([Path(sys.executable).with_name("judgeboard"), *words], cwd=folder)
    while command.poll() is None:
        start = time.monotonic()
        keep(database)
        waits.append(time.monotonic() - start)
        time.sleep(0.05)
    print(
        f"{words[0]}: exit {command.returncode} after {time.monotonic() - began:.0f} s; "
        f"the longest wait of {len(waits)} calls was {max(waits):.2f} s"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("steps", nargs="*", default=["build", *COMMANDS])
    options = parser.parse_args()
    os.environ["JUDGEBOARD_HOME"] = str(options.scratch.absolute())
    for step in options.steps:
        if step == "build":
            build(options.data)
            continue
        if step == "import":
            write_scores(options.scratch / "scores.json")
        behind(COMMANDS[step], options.scratch)
