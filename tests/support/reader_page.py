"""Driving Spot-check and the Patient view without a browser, by sending what the reader's script would."""

import json
import re
import uuid

from tests.support.app_pages import Page


class ReaderPage(Page):
    def __init__(self, monkeypatch, reviewer="A", name="spot_check", **query):
        super().__init__(name, monkeypatch, **query)
        self.query = {}
        self.set("text_input", "Your name", reviewer)

    @property
    def data(self):
        found = self.app.main.get("bidi_component")
        return json.loads(found[0].proto.json or found[0].proto.mixed.json) if found else None

    @property
    def html(self):
        return self.data["html"]

    @property
    def sections(self):
        return {name: id for id, name in re.findall(r'data-section="([^"]+)" data-name="([^"]+)"', self.html)}

    def message(self, do, marks=(), note="", **details):
        """A mark is a section's name, a check and an answer, and perhaps the place of some words."""
        keys = ("section", "check", "answer", "source", "start", "end")
        listed = [dict(zip(keys, (self.sections[name], *rest), strict=False)) for name, *rest in marks]
        draft = self.data["draft"] | {"marks": listed, "note": note, "read": list(self.sections.values())}
        return {"id": uuid.uuid4().hex, "do": do, "shown": self.data["shown"], "draft": draft, **details}

    def send(self, message):
        self.app.session_state["reader"] = {"message": message}
        return self.run()

    def save(self, *marks, note=""):
        return self.send(self.message("save", marks, note))

    def choosing(self, label, note=""):
        """The message that answers the first open question which offers this choice."""
        pattern = rf'data-cell="([^"]+)"(?:(?!data-cell).)*?data-choice="([^"]+)"[^>]*>{label}'
        cell, choice = re.search(pattern, self.html, re.S).groups()
        return self.message("answer", note=note, cell=cell, choice=choice)

    def choose(self, label, note=""):
        return self.send(self.choosing(label, note))

    def next(self):
        return self.send(self.message("next"))
