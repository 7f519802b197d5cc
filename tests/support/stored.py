"""Gate records made without a judge, and looking for words in the data folder."""

import json
import re
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing, suppress

from judgeboard.storage.chain import new_id
from judgeboard.storage.payments.grounds import Grounds, Source
from judgeboard.storage.payments.records import Record, store_records
from judgeboard.storage.payments.search import Search, find_records
from judgeboard.storage.schema import timestamp

POLICY = Source("Refunds take a week.", "Refund policy", "3")


def a_record(question="When?", draft="A week.", transaction="", sources=(POLICY,), **fields):
    about = {"id": new_id(), "created_at": timestamp(), "origin": "live", "outcome": "delivered", **fields}
    verdict = {"verdict": "pass", "confidence": 0.9, "reason": f"Supported: {draft}", "threshold": 0.5}
    used = {"model": "j", "milliseconds": 1, "tokens": {"input": 0, "output": 0}, "cost": 0}
    result = {
        "id": about.get("reference") or about["id"],
        "record_id": about["id"],
        "outcome": about["outcome"],
        "answer": draft,
        "evaluation": {"judge": "j", **verdict},
        "audit": [{"stage": "generate", "output": draft, **used}, {"stage": "evaluate", **verdict, **used}],
        "escalation": None,
        "judge_accuracy": "not measured",
        "self_judged": False,
    }
    case = {
        "question": question,
        "grounds": Grounds(tuple(sources), transaction),
        "result": json.dumps(result),
    }
    return Record(**{"judge": "j", "milliseconds": 1, "cost": 0, **case, **about})


def keep(database, *words, **fields):
    store_records(database, [record := a_record(*words, **fields)])
    return record


def found_by(database, text, **filters):
    return [record.id for record in find_records(database, Search(text=text, **filters), 100)]


def tamper(database, script):
    with closing(sqlite3.connect(database.path)) as connection:
        connection.executescript(script)


def disk_bytes(home):
    """Read by another process: closing the database's file in this one would drop its connections' locks."""
    files = [str(path) for path in home.rglob("*") if path.is_file()]
    copy = "import sys\nfor name in sys.argv[1:]: sys.stdout.buffer.write(open(name, 'rb').read())"
    return subprocess.run([sys.executable, "-S", "-c", copy, *files], capture_output=True, check=True).stdout


def on_disk(home, *words):
    """Those of `words` that any file holds, in any case, in a live row or not, compressed or not."""
    content = disk_bytes(home)
    texts = [content]
    for start in re.finditer(b"\x78\x9c", content):
        with suppress(zlib.error):
            texts.append(zlib.decompressobj().decompress(content[start.start() : start.start() + 4096]))
    everything = b"\n".join(texts).lower()
    return [word for word in words if word.lower().encode() in everything]
