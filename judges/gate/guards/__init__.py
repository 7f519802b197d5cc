"""What never reaches a customer, whatever the judge says. Each guard takes a case and yields findings."""

from judgeboard.judges.gate.figure_check import wrong_figures
from judgeboard.judges.gate.guards.greeting import wrong_name
from judgeboard.judges.gate.guards.identifiers import unknown_identifiers
from judgeboard.judges.gate.guards.internal import internal_text
from judgeboard.judges.gate.guards.leftovers import leftovers
from judgeboard.judges.gate.guards.secrets import requests_for_secrets

GUARDS = (leftovers, requests_for_secrets, internal_text, unknown_identifiers, wrong_name, wrong_figures)
