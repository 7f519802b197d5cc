"""Clinicians' shorthand in the words that a patient would hear."""

import re

_MEANINGS = {
    "hx": "history",
    "pmh": "past medical history",
    "pmhx": "past medical history",
    "fhx": "family history",
    "shx": "social history",
    "dhx": "medication",
    "sx": "symptoms",
    "dx": "diagnosis",
    "rx": "treatment",
    "pt": "patient",
    "c/o": "complains of",
    "h/o": "history of",
    "f/u": "follow-up",
    "sob": "shortness of breath",
    "loc": "loss of consciousness",
    "n&v": "nausea or vomiting",
    "n/v": "nausea or vomiting",
    "d&v": "diarrhoea and vomiting",
    "nkda": "no known drug allergies",
    "nka": "no known allergies",
    "etoh": "alcohol",
    "htn": "high blood pressure",
    "bp": "blood pressure",
    "otc": "over the counter",
    "prn": "when needed",
    "nocte": "at night",
    "bd": "twice a day",
    "tds": "three times a day",
    "qds": "four times a day",
    "abdo": "abdominal",
    "nil": "no",
    "dsh": "self-harm",
}
_SHORTHAND = re.compile(rf"(?<![\w/])(?:{'|'.join(_MEANINGS)})(?![\w/])", re.I | re.A)
_DURATION = re.compile(r"(?<![\d/])(\d{1,2})/(7|52|12)(?![\d/])")
_DURATION_UNITS = {"7": "days", "52": "weeks", "12": "months"}


def spelt_out(statement: str) -> str:
    text = _DURATION.sub(lambda match: f"{match[1]} {_DURATION_UNITS[match[2]]}", statement)
    return _SHORTHAND.sub(lambda match: _MEANINGS[match[0].lower()], text)
