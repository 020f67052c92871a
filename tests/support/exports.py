"""Made-up exports in the layouts of Plausible and Umami, and a way to import them in this process."""

import csv
import importlib
import io
import zipfile
from unittest.mock import patch

from django.core.management import call_command

from raah.errors import RaahError

UMAMI_COLUMNS = (  # noqa: SIM905
    "website_id,session_id,visit_id,event_id,hostname,browser,os,device,screen,language,country,region,city,url_path,"
    "url_query,utm_source,utm_medium,utm_campaign,utm_content,utm_term,referrer_path,referrer_query,referrer_domain,"
    "page_title,gclid,fbclid,msclkid,ttclid,li_fat_id,twclid,lcp,inp,cls,fcp,ttfb,event_type,event_name,tag,"
    "distinct_id,created_at,job_id"
).split(",")
_UMAMI_ROW = {
    "website_id": "5f1c2f0e-8d5a-4b7e-9a63-0c1d2e3f4a5b",
    "hostname": "example.com",
    "browser": "chrome",
    "os": "Windows 10",
    "device": "laptop",
    "screen": "1440x900",
    "language": "en-US",
    "country": "US",
    "region": "US-CA",
    "city": "San Jose",
    "page_title": "A title, with a comma",
    "event_type": 1,
    **dict.fromkeys(("lcp", "inp", "cls", "fcp", "ttfb", "job_id"), "\\N"),
}


def umami_row(when, path="/", who=0, **cells):
    """`when` is a UTC time, on 2026-03-10 unless it has a date."""
    created = when if "-" in when or "/" in when else f"2026-03-10 {when}"
    return _UMAMI_ROW | {"session_id": session(who), "created_at": created, "url_path": path} | cells


def session(who):
    return f"7d3b9c1e-52aa-4f0b-8c7e-{who:012x}"


def umami_csv(rows, columns=UMAMI_COLUMNS, **dialect):
    out = io.StringIO()
    writer = csv.DictWriter(out, columns, extrasaction="ignore", **{"lineterminator": "\n"} | dialect)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


UMAMI_ROWS = [
    umami_row("2026-03-13 09:00:05", "/", 1, browser="ios", os="iOS", device="mobile", country="DE", region="DE-BY", city="München"),
    umami_row("10:00:30", "/pricing/", referrer_domain="example.com"),
    umami_row("10:00:30", "/pricing/", event_type=2, event_name="Buy", event_id="e1"),
    umami_row("10:00:07", "/", referrer_domain="google.com", referrer_path="/"),
    umami_row("11:00:00", "/blog#comments", url_query="utm_source=News&utm_medium=email&utm_campaign=spring"),
    umami_row("2026-03-11 08:00:00", "/café"),
    umami_row("2026-03-11 08:00:09", "/café", event_type=5, lcp="1234.5", cls="0.05"),
]  # fmt: skip
UMAMI_DATA = """website_id,session_id,event_id,url_path,event_name,data_key,string_value,number_value,date_value,data_type
w,s,e1,/pricing,Buy,plan,Pro,\\N,\\N,1
w,s,e1,/pricing,Buy,seats,3.0000,3,\\N,2
w,s,e1,/pricing,Buy,revenue,19.9000,19.9,\\N,2
w,s,e1,/pricing,Buy,currency,eur,\\N,\\N,1
"""

_M = '"visitors","visits","visit_duration","bounces","pageviews"'
# On 10 March one visitor came twice, so rows of visits overlap. On the 13th nobody did.
PLAUSIBLE = {
    "visitors": """"date","visitors","pageviews","bounces","visits","visit_duration"
"2026-03-10",10,30,4,11,1100
"2026-03-13",1200,2000,600,1200,24000
""",
    "sources": """"date","source","referrer","utm_source","utm_medium","utm_campaign","utm_content","utm_term","pageviews","visitors","visits","visit_duration","bounces"
"2026-03-10","Google","google.com","","","","","",12,4,4,400,1
"2026-03-10","Google","google.de","","","","","",6,2,2,200,1
"2026-03-10","Twitter","t.co/abc","","","","","",3,2,2,100,1
"2026-03-10","","","","","","","",9,3,3,400,1
"2026-03-13","Google","google.com","","","","","",1000,700,700,14000,300
"2026-03-13","Google","google.com","google","cpc","spring","","",500,300,300,6000,200
"2026-03-13","Indie Hackers","indiehackers.com/post","","","","","",500,200,200,4000,100
""",
    "pages": """"date","hostname","page","visits","visitors","pageviews"
"2026-03-10","example.com","/",9,8,20
"2026-03-10","example.com","/café",3,3,6
"2026-03-10","example.com","/café/",2,2,4
"2026-03-13","example.com","/",1200,1200,2000
""",
    "entry_pages": """"date","entry_page","visitors","entrances","visit_duration","bounces","pageviews"
"2026-03-10","/",8,9,1000,3,27
"2026-03-10","/café",2,2,100,1,3
"2026-03-13","/",1200,1200,24000,600,2000
""",
    "exit_pages": """"date","exit_page","visitors","visit_duration","exits","bounces","pageviews"
"2026-03-10","/",10,1100,11,4,30
"2026-03-13","/",1200,24000,1200,600,2000
""",
    "custom_events": """"date","name","link_url","path","visitors","events"
"2026-03-10","Signup","","",2,3
"2026-03-10","Outbound Link: Click","https://a.example/","",2,2
"2026-03-10","Outbound Link: Click","https://b.example/","",1,4
"2026-03-10","engagement","","",9,50
""",
    "locations": f""""date","country","region","city",{_M}
"2026-03-10","DE","DE-BY",2867714,4,5,500,2,15
"2026-03-10","DE","DE-BY",0,1,1,100,0,5
"2026-03-10","NA","",0,3,3,300,1,6
"2026-03-13","US","US-CA",5392171,1200,1200,24000,600,2000
""",
    "devices": f""""date","device",{_M}
"2026-03-10","Desktop",4,5,500,2,15
"2026-03-10","Laptop",2,2,200,1,5
"2026-03-10","Mobile",4,4,400,1,10
"2026-03-13","Mobile",1200,1200,24000,600,2000
""",
    "browsers": f""""date","browser","browser_version",{_M}
"2026-03-10","Microsoft Edge","111.0",4,5,500,2,15
"2026-03-10","Microsoft Edge","112.0",6,6,600,2,15
"2026-03-13","Safari","17.4",1200,1200,24000,600,2000
""",
    "operating_systems": f""""date","operating_system","operating_system_version",{_M}
"2026-03-10","Mac","10.14",10,11,1100,4,30
"2026-03-13","iOS","17.4",1200,1200,24000,600,2000
""",
}


def plausible_files(span="20260310_20260313", **changed):
    return {f"imported_{table}_{span}.csv": text for table, text in (PLAUSIBLE | changed).items() if text is not None}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def run_import(project, path, *options):
    """Runs the command, and returns all that it printed. Its jobs and its reading stay on this thread."""
    from raah.jobs import runner  # The benchmarks use this module without Django.

    def follow(job, *_):
        runner.run_waiting()
        job.refresh_from_db()
        assert job.over
        if job.error:
            raise RaahError(job.error)
        return job

    command, out = importlib.import_module("ingest.imports.management.commands.import"), io.StringIO()
    with patch.object(command, "follow", follow), patch.object(command, "WORKERS", 1):
        call_command("import", str(path), "--project", project.public_id, *options, stdout=out, stderr=out)
    return out.getvalue()
