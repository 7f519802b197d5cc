"""Run by .ci/check-wheel, which installs the lowest version of each package that we declare."""

from judgeboard.pages.components.frame import SCREENS
from tests.support import processes
from tests.support.screens import settle, visit


def test_every_page_and_tab_opens_on_the_samples(cli, server, page, tmp_path):
    assert cli("samples", "load").status == 0
    crashed = []
    with processes.console(tmp_path, JUDGEBOARD_JUDGE="ollama:m") as url:
        for position, name in enumerate(SCREENS):
            visit(page, f"{url}/{name if position else ''}")
            for tab in page.get_by_role("tab").locator("visible=true").all()[1:]:
                if tab.is_visible():
                    tab.click()
                    settle(page)
            crashed += [f"{name}: {text}" for text in page.get_by_text("Unexpected").all_inner_texts()]
    assert crashed == []
    assert "Unexpected" not in (tmp_path / "console.log").read_text()
