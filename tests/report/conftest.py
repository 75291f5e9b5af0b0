import pytest
from helpers import chromium

from pcacore.report import pdf


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=list(pdf.OFFLINE[1:]))


@pytest.fixture
def visit(browser):
    def open_page(path, width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        opened.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(path.as_uri())
        return page

    opened, complaints = [], []
    yield open_page
    for page in opened:
        page.close()
    assert not [complaint for complaint in complaints if not str(complaint).startswith("data:")]
