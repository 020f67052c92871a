CLOCK = "<script>let time = 1000; performance.now = () => time</script>"


def test_only_visible_time_in_use_counts(visit, collector):
    visit.open(head=CLOCK).run("time += 5000")
    visit.hide()
    visit.run("time += 3_600_000")
    visit.show()
    visit.run("time += 600_000")
    visit.page.mouse.move(5, 5)
    visit.run("time += 2000")
    visit.hide()

    assert sorted(event["ms"] for event in collector.wait("engagement", 2)) == [5000, 5000 + 60_000 + 2000]


def test_each_view_has_its_own_time_and_deepest_scroll(visit, collector):
    visit.open("<style>body { margin: 0; height: 400vh }</style>", head=CLOCK)
    visit.run("scrollTo(0, innerHeight); painted()")
    visit.run("scrollTo(0, 0); painted()")
    visit.run("time += 3000; history.pushState(0, '', '/b'); time += 700")
    visit.hide()

    assert sorted((event["ms"], event["scroll"]) for event in collector.wait("engagement", 2)) == [
        (700, 25),
        (3000, 50),
    ]
