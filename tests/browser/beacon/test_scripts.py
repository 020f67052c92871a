def test_a_third_party_script_is_timed_and_its_blocking_named(visit, site, collector):
    widget = site.url("/widget.js", "cdn.test")
    code = "setTimeout(() => spin(120), 50)"
    site.add("/widget.js", code, delay=0.1, headers={"Timing-Allow-Origin": "*", "Access-Control-Allow-Origin": "*"})
    site.add("/own.js", "")
    visit.open(f"<h1>Hello</h1><script src='{widget}?key=secret'></script><script src=/own.js></script>")
    visit.run("observed('long-animation-frame', frame => frame.scripts.some(script => script.duration >= 119))")

    assert sum(event["ms"] for event in visit.collect("blocking", url=widget)) >= 119
    [load] = collector.events("request", kind="script")
    assert (load["url"], load["bytes"]) == (widget, len(code))
    assert load["duration"] >= 99


def test_work_on_a_response_is_laid_to_its_caller_and_never_to_raah(visit, site, collector):
    widget = site.url("/widget.js", "cdn.test")
    site.add("/widget.js", "onload = () => fetch('/data').then(r => (spin(60), r.text())).then(() => spin(150))")
    visit.open(f"<h1>Hello</h1><script src='{widget}'></script>")
    visit.run("observed('long-animation-frame', frame => frame.scripts.some(script => script.duration >= 149))")
    visit.flush()

    assert sum(event["ms"] for event in collector.events("blocking", url=widget)) >= 149
    assert not [event for event in collector.events("blocking") if "raah.test" in event["url"]]
