"""Writes a database that both halves have used, as the fixture of the newest schema version."""

import gzip
import os
import tempfile
from pathlib import Path

from judgeboard.cli.main import main
from judgeboard.cli.worker import work
from judgeboard.judges import run_evaluator_loop
from judgeboard.judges.rubric.spot_check import sign_off
from judgeboard.storage.database import MIGRATIONS, open_database
from judgeboard.storage.jobs import create_job
from judgeboard.storage.payments.actions import record_action
from judgeboard.storage.payments.records import load_record
from judgeboard.storage.payments.scenarios import Scenario, save_scenarios
from tests.support.clinic import failing, run_pipeline, write_inventory
from tests.support.model_server import ModelServer, fail
from tests.support.reviewing import clear_queue, scoring_of

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, server = Path(name), ModelServer()
        os.environ.update(server.environment(), JUDGEBOARD_HOME=name, JUDGEBOARD_JUDGE="ollama:m")
        database = open_database()
        server.script(fail("instant"))
        result = run_evaluator_loop("When?", "Refunds take a week.", draft="It is instant.")
        record = load_record(database, result.record_id)
        record_action(database, record, "marked", "Lead", stage=1, right=True, comment="Agreed.")
        save_scenarios(database, "suite", [Scenario("one", "When?", record.grounds, "A week.", "delivered")])
        run_evaluator_loop("When?", "Refunds take a week.", draft="A week.", customer="gone")
        main(["erase", "--customer", "gone", "--yes"])
        work(
            create_job(
                database,
                "replay",
                "Replay",
                {"suite": "suite", "judge": None, "generator": None, "policies": {}},
            )
        )
        (folder / "labels.csv").write_text("context,answer,label\nA week.,A week.,pass\n")
        main(["calibrate", str(folder / "labels.csv")])
        run_pipeline("nightly", spoil=lambda *_: failing("no_hallucination", critical=True))
        main(["score", "--run-id", "nightly", "--inventory", str(write_inventory(folder / "inventory.csv"))])
        clear_queue(database, "nightly", note="Read.")
        sign_off(database, scoring_of(database, "nightly"), "Reviewer")
        database.save_setting("staging_folders", [])
        main(["backup", str(folder / "copy.db")])
        version = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        target = Path(__file__).with_name("fixtures") / f"{version}.db.gz"
        target.write_bytes(gzip.compress((folder / "copy.db").read_bytes(), mtime=0))
