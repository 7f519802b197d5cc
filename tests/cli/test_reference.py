import re

import pytest

from judgeboard.cli.main import COMMANDS, build_parser
from tests.support.processes import ROOT

REFERENCE = (ROOT / "docs" / "reference.md").read_text()
[COLUMN_OPTIONS] = re.findall(r"^The column options.*?\n\n", REFERENCE, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_lists_exactly_each_commands_options(command, capsys):
    with pytest.raises(SystemExit):
        build_parser(command).parse_args([command, "--help"])
    options = set(re.findall(r"^  (--[a-z-]+)", capsys.readouterr().out, re.MULTILINE))
    [row] = re.findall(rf"^\| \[?`{command}\b.*", REFERENCE, re.MULTILINE)
    assert set(re.findall(r"--[a-z-]+", row.replace("the column options", COLUMN_OPTIONS))) == options


def test_the_reference_lists_exactly_the_settings_that_the_code_reads():
    source = "".join(
        path.read_text()
        for folder in ("api", "cli", "judges", "pages", "storage")
        for path in (ROOT / folder).rglob("*.py")
    )
    assert set(re.findall(r"JUDGEBOARD_[A-Z_]+", REFERENCE)) == set(re.findall(r"JUDGEBOARD_[A-Z_]+", source))
