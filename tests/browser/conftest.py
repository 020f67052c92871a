import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import Site, launch

TIMEOUT_MS = 20_000


@pytest.fixture(scope="package")
def playwright():
    # Playwright keeps an event loop on this thread, which Django would take for asynchronous code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as driver:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        expect.set_options(timeout=TIMEOUT_MS)
        yield driver


@pytest.fixture(scope="package")
def browser(playwright):
    with launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own. Takes Playwright's context options, such as `color_scheme`."""
    contexts = []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(TIMEOUT_MS)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def site():
    with Site() as running:
        yield running
