"""Run by .ci/check-wheel, which installs the lowest version of each package that we declare."""

from judgeboard.pages.components.frame import SCREENS
from tests.support import processes
from tests.support.screens import settle, visit


def open_with_its_tabs(page, url):
    visit(page, url)
    for tab in page.get_by_role("tab").all()[1:]:
        if tab.is_visible():
            tab.click()
            settle(page)


def test_every_page_and_tab_opens_on_the_samples(cli, server, page, tmp_path, subtests):
    assert cli("samples", "load").status == 0
    with processes.console(tmp_path, JUDGEBOARD_JUDGE="ollama:m") as url:
        for position, name in enumerate(SCREENS):
            with subtests.test(name):
                open_with_its_tabs(page, f"{url}/{name if position else ''}")
    assert "Unexpected" not in (tmp_path / "console.log").read_text()
