"""Driving the console as a visitor does."""

from playwright.sync_api import expect

expect.set_options(timeout=90_000)
_IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'


def new_page(browser, **options):
    page = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options}).new_page()
    page.set_default_timeout(90_000)
    return page


def settle(page):
    for _ in range(2):
        page.wait_for_timeout(200)
        page.wait_for_selector(_IDLE, state="attached")
    expect(page.get_by_test_id("stException")).to_have_count(0, timeout=1000)


def visit(page, url):
    page.goto(url)
    page.get_by_role("heading").first.wait_for()
    settle(page)


def press(page, name):
    page.get_by_role("button").filter(has_text=name).first.click()
    settle(page)


def key(page, *names):
    for name in names:
        page.keyboard.press(name)
    settle(page)


def begin_reviewing(page, url, name="Reviewer A"):
    visit(page, url)
    type_in(page, "Your name", name, enter=True)
    page.wait_for_function("document.querySelector('.jb-note') && !document.activeElement.matches('input')")


def read_through(page):
    """Ticks off every section of the open report."""
    page.wait_for_selector('.jb-reader[aria-busy="false"]')
    while page.locator("[data-section]:not(.jb-read)").count():
        page.keyboard.press("Space")


def mark(page, check):
    page.keyboard.press("m")
    page.keyboard.type(check.replace("_", " "))
    key(page, "Enter")


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def unfold(page, title):
    page.locator("summary", has_text=title).click()
    settle(page)


def type_in(page, label, words, *, enter=False):
    field = page.get_by_role("textbox", name=label, exact=True)
    field.fill(words)
    field.press("Enter") if enter else field.blur()
    settle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, label, path):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(path)
    page.get_by_text(path.name[:12]).first.wait_for()
    page.wait_for_timeout(500)
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return started.value.path().read_bytes()


def sees(page, words):
    expect(page.get_by_text(words).locator("visible=true").first).to_be_visible()


def click_cell(page, prompt, heading):
    cell = page.locator(f'.mark-rect path[aria-label*="{prompt}"][aria-label*="{heading}"]').first
    cell.click(position={"x": 5, "y": 5})
    page.get_by_role("dialog").wait_for()
    settle(page)
