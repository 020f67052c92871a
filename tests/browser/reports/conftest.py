import pytest

from tests.support.people import client_as


@pytest.fixture
def open_as_member(store, live_server, project, new_page):
    """Opens an address as the project's owner. Any script error or refusal by the security policy fails the test."""
    faults = []
    session = client_as(project.team).cookies["raah_session"].value

    def open_page(url, **options):
        page = new_page(**options)
        page.context.add_cookies([{"name": "raah_session", "value": session, "url": live_server.url}])
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(live_server.url + url)
        return page

    yield open_page
    assert not faults
