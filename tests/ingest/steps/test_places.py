import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.steps.places import Atlas, places
from raah.addresses import parse_address
from raah.intake.geoip import Version
from tests.support.intake import hit_of, write_geoip


def place(country, region, city):
    return {
        "country": {"iso_code": country},
        "subdivisions": [{"names": {"en": region}}],
        "city": {"names": {"en": city}},
    }


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("geoip")
    cities = {
        "203.0.113.0/25": place("SE", "Skåne", "Lund"),
        "203.0.113.130/31": {"country": {"iso_code": "NO"}},
        "2001:db8::/48": place("DE", "Hesse", "Kassel"),
    }
    owner = {"autonomous_system_number": 64500, "autonomous_system_organization": "Example Net"}
    return [
        write_geoip(folder / "city.mmdb", "DBIP-City-Lite", cities),
        write_geoip(folder / "asn.mmdb", "DBIP-ASN-Lite", {"203.0.113.0/26": owner, "2001:db8::/32": owner}),
    ]


@pytest.fixture
def located(files, settings, monkeypatch):
    settings.RAAH_GEOIP_CITY, settings.RAAH_GEOIP_ASN = map(str, files)
    monkeypatch.setattr(places, "_atlas", None)


@pytest.mark.usefixtures("located")
@pytest.mark.parametrize(
    ("ip", "choices", "expected"),
    [
        ("203.0.113.7", {}, ("SE", "Skåne", "Lund", "Example Net", 64500)),
        ("203.0.113.7", {"city": False}, ("SE", "Skåne", "", "Example Net", 64500)),
        ("203.0.113.7", {"isp": False}, ("SE", "Skåne", "Lund", "", 0)),
        ("203.0.113.131", {}, ("NO", "", "", "", 0)),
        ("2001:db8::7", {}, ("DE", "Hesse", "Kassel", "Example Net", 64500)),
        ("10.0.0.1", {}, ("", "", "", "", 0)),
    ],
)
def test_places(ip, choices, expected):
    assert hit_of(ip=ip, settings={"privacy_choices": choices}).place == expected


networks = st.sampled_from(["203.0.113.0/24", "2001:db8::/46", "::/0", "::/80", "0.0.0.0/0"])


@given(st.lists(networks.flatmap(lambda network: st.ip_addresses(network=network)), max_size=12))
def test_what_is_remembered_never_changes_an_answer(files, addresses):
    versions = [Version(path, 0, 0, 0) for path in files]
    atlas = Atlas(versions)
    for address in (parse_address(str(address)) for address in addresses):
        assert atlas.find(address) == Atlas(versions).find(address)
