"""Reads report pages as a user does."""

import csv
import html
import io
import json
import re

from django.urls import reverse

from tests.support.traffic import DAY

ON_DAY = {"from": DAY.isoformat(), "to": DAY.isoformat()}


def url_of(name, project, *filters, query=None, **arguments):
    """A page's address, on the day of the test traffic unless `query` says otherwise."""
    state = ON_DAY | {"filter": [json.dumps(one) for one in filters]} | (query or {})
    kept = {key: value for key, value in state.items() if value}
    return reverse(name, kwargs={"project_id": project.public_id, **arguments}, query=kept)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def text_of(response):
    assert response.status_code == 200
    return words(response.text)


def link_to(response, label):
    """The address of the first link with this text."""
    links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', response.text, re.DOTALL)
    href = html.unescape(next(href for href, content in links if words(content) == label))
    return response.wsgi_request.path + href if href.startswith("?") else href


def table_of(response, id):
    """The rows of a table part, as text."""
    part = response.text.partition(f'<div id="{id}" class="part">')[2]
    body = re.search(r"<tbody>(.*?)</tbody>|empty brief", part, re.DOTALL)[1] or ""
    return [[words(cell) for cell in re.findall(r"<t[hd] .*?</t[hd]>", row)] for row in body.split("</tr>")[:-1]]


def chart_of(response):
    return json.loads(html.unescape(re.search(r'data-chart="([^"]*)"', response.text)[1]))


def download(client, url, id):
    response = client.get(f"{url}&csv={id}")
    assert response["Content-Type"] == "text/csv; charset=utf-8"
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))
