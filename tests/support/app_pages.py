"""Driving a page without a browser."""

import html
import re

from streamlit.testing.v1 import AppTest

from judgeboard.storage.jobs import recent_jobs
from tests.support import processes


class Page:
    def __init__(self, name, monkeypatch, **query):
        monkeypatch.setattr("judgeboard.pages.components.access.listens_on_loopback", lambda: True)
        monkeypatch.setattr("judgeboard.pages.components.frame.offer_samples", lambda database: None)
        monkeypatch.setenv("JUDGEBOARD_JUDGE", "ollama:m")
        self.query = query
        self.app = AppTest.from_file(processes.ROOT / "app.py", default_timeout=120)
        self.app.switch_page(f"pages/{name}.py")
        self.run()

    def run(self):
        self.app.query_params.update(self.query)
        self.app.run()
        assert not self.app.exception
        return self

    @property
    def markup(self):
        bodies = (element.proto.body for element in self.app.main.get("html"))
        return " ".join(body for body in bodies if "<script>" not in body)

    @property
    def text(self):
        options = (option for box in self.app.main.selectbox for option in box.options)
        return " ".join([html.unescape(re.sub(r"<[^>]+>", " ", self.markup)), *options])

    def widget(self, kind, label):
        return next(one for one in getattr(self.app.main, kind) if one.label.startswith(label))

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.run()

    def upload(self, label, path):
        return self.set("file_uploader", label, (path.name, path.read_bytes(), "text/plain"))

    def press(self, label):
        self.widget("button", label).click()
        return self.run()

    def wait_for_jobs(self, database, kind):
        processes.wait_until(lambda: not any(job.active for job in recent_jobs(database, kind)))
        return self.run()
