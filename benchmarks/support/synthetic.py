"""Made-up traffic as SQL, since ten million page views would take minutes to pass through ingest.

Pages, sources and places follow Zipf's law. Everything comes from hashes of a row's number, so every run, and the
flat table, sees the same traffic. It covers 60 days and today; the earlier 30, to compare with, are as busy.
"""

DAYS = 61
# A larger site gets only what the overview's six queries read: the actions of 30 days and today.
WHOLE_UP_TO = 20_000_000
VIEWS_PER_VISIT = 3
COUNTRIES = [
    "US", "DE", "GB", "IN", "FR", "BR", "CA", "NL", "JP", "ES", "IT", "AU", "PL", "SE", "CH", "MX", "ID",
    "TR", "KR", "BE", "AT", "DK", "NO", "FI", "PT", "CZ", "IE", "SG", "ZA", "AR", "UA", "RO", "NZ", "IL",
    "VN", "TH", "PH", "CO", "CL", "GR", "HU", "MY", "EG", "NG", "PK", "TW", "HK", "AE", "SA", "KE", "PE",
    "BG", "HR", "SK", "RS", "LT", "EE", "LV", "SI", "MA", "BD", "LK", "UY", "EC", "IS", "LU",
]  # fmt: skip
BROWSERS = ["Chrome", "Safari", "Firefox", "Edge", "Samsung Internet", "Opera", "Brave", "Instagram", "Vivaldi"]
CHANNELS = ["Direct", "Organic Search", "Organic Social", "Referral", "Paid Search", "Email", "AI Assistants"]


def _chance(of: str, salt: int) -> str:
    """A number from 0 up to 1."""
    return f"(intHash32(({of}) * 97 + {salt}) / 4294967296)"


def _rank(of: str, salt: int, count: int, skew: float = 1) -> str:
    """A number from 1 to `count`, the small ones more often."""
    return f"toUInt32(pow({count + 1}, pow({_chance(of, salt)}, {skew})))"


def _lognormal(of: str, salt: int, median: float, spread: float) -> str:
    normal = f"({_chance(of, salt)} + {_chance(of, salt + 1)} + {_chance(of, salt + 2)} - 1.5) * 2"
    return f"round({median} * exp({spread} * {normal}))"


def _page(step: str) -> str:
    return f"concat('/articles/topic-', toString({_rank(f'number * 64 + {step}', 1, 5000)}))"


def actions(page_views: int, day: int) -> str:
    """Selects the actions of the day so many days ago. One visitor in five comes twice; one visit in 20 buys."""
    visits = max(1, page_views // 30 // VIEWS_PER_VISIT)
    return f"""
    WITH
      number - (number % 6 = 5) AS person,
      least(60, 1 + toUInt32(log(1 - {_chance("number", 2)}) / log(1 - 1 / {VIEWS_PER_VISIT}))) AS pages,
      {_chance("number", 3)} < 0.05 AS buys,
      {_rank("person", 4, len(COUNTRIES))} AS country_rank,
      country_rank * 1000 + {_rank("person", 5, 150)} AS city_rank,
      country_rank * 100 + {_rank("person", 6, 30)} AS isp_rank,
      {_rank("number", 7, 400, 2)} AS source_rank,
      {_rank("person", 8, len(BROWSERS), 1.5)} AS browser_rank,
      {_rank("person", 9, 5)} AS os_rank,
      5000 + toUInt32({_chance("number", 10)} * 50000) AS pace
    SELECT
      today() - {day} AS day,
      toUnixTimestamp(toDateTime(day, 'UTC')) * 1000 + toInt64(({_chance("person", 11)} * 0.45 + (number != person) / 2) * 86000000) + elapsed AS time,
      bitShiftLeft(bitShiftRight(intHash64(person), 6), 6) + 1 + (number != person) AS visit,
      least(position, pages) AS view,
      'example.com' AS hostname,
      {_page("view")} AS page,
      '/articles/[slug]' AS route,
      concat('1.', toString({(DAYS - day) // 7})) AS release,
      {_page("1")} AS entry_page,
      multiIf(source_rank = 1, 'Direct', source_rank = 2, 'Google', concat('site', toString(source_rank), '.example')) AS source,
      {CHANNELS}[if(source_rank < 8, source_rank, 4)] AS channel,
      if(source_rank = 1, '', concat(lower(source), '/', toString({_rank("number", 12, 5)}))) AS referrer,
      if(source_rank IN (5, 6), source, '') AS utm_source,
      if(source_rank IN (5, 6), if(source_rank = 5, 'cpc', 'email'), '') AS utm_medium,
      if(source_rank IN (5, 6), concat('campaign-', toString({_rank("number", 13, 40)})), '') AS utm_campaign,
      {COUNTRIES}[country_rank] AS country,
      concat('Region ', toString(intDiv(city_rank, 10))) AS region,
      concat('City ', toString(city_rank)) AS city,
      concat('Network ', toString(isp_rank)) AS isp,
      isp_rank AS asn,
      if(os_rank IN (2, 3), if(person % 12 = 0, 'Tablet', 'Mobile'), 'Desktop') AS device,
      {BROWSERS}[browser_rank] AS browser,
      toString(153 - {_rank("person", 14, 20)}) AS browser_version,
      ['Windows', 'Android', 'iOS', 'macOS', 'Linux'][os_rank] AS os,
      if(person % 3 = 0, 'en', lower(country)) AS language,
      toUInt32(arrayJoin(range(1, pages + buys + 1))) AS position,
      position = 1 AS entry,
      position > pages AS custom,
      (position - 1) * pace + if(entry, 0, intHash32(number + position) % 5000) AS elapsed,
      if(entry, 0, elapsed - (position - 2) * pace - if(position = 2, 0, intHash32(number + position - 1) % 5000)) AS prolongs,
      multiIf(position = 1, 1, position = 2, -1, 0) AS bounce,
      hostname AS entry_hostname,
      route AS entry_route,
      release AS entry_release,
      if(custom, 'Purchase', '') AS event,
      if(custom, map('plan', ['free', 'pro', 'team'][number % 3 + 1]), map()) AS props,
      if(custom, 10 + number % 90, 0) AS amount,
      if(custom, 'EUR', '') AS currency
    FROM numbers({day * visits}, {visits})
    """


_VIEW = "intHash64(visit + view * 64)"
_ENDPOINT = _rank(_VIEW, 40, 200)
_VENDOR = f"{_VIEW} % 8"

# Table → the share of page views that have a row, and the row's own columns
OF_PAGE_VIEWS = {
    "views": (
        1,
        {
            "version": "1",
            "engaged": _lognormal(_VIEW, 20, 15_000, 1),
            "scroll": f"{_VIEW} % 101",
            "ttfb": _lognormal(_VIEW, 23, 300, 0.6),
            "fcp": f"ttfb + {_lognormal(_VIEW, 26, 500, 0.5)}",
            "lcp": f"fcp + {_lognormal(_VIEW, 29, 700, 0.8)}",
            "lcp_target": f"concat('main>img.figure-', toString({_VIEW} % 5))",
            "lcp_parts": "map('ttfb', ttfb, 'load_delay', fcp - ttfb, 'load_duration', lcp - fcp - 20, 'render_delay', 20)",
            "inp": f"if({_VIEW} % 3 = 0, NULL, 8 * {_lognormal(_VIEW, 32, 12, 0.8)})",
            "inp_target": "if(inp IS NULL, '', 'button.primary')",
            "cls": f"if(browser = 'Safari', NULL, {_lognormal(_VIEW, 35, 30, 1.2)} / 1000)",
        },
    ),
    "requests": (
        1,
        {
            "kind": f"['document', 'script', 'api', 'api', 'api'][{_VIEW} % 5 + 1]",
            "host": f"multiIf(kind = 'api', 'api.example.com', kind = 'document', 'example.com', concat('cdn.vendor', toString({_VENDOR}), '.example'))",
            "endpoint": f"concat(host, multiIf(kind = 'api', concat('/v1/things-', toString({_ENDPOINT}), '/:id'), kind = 'document', route, '/tag.js'))",
            "vendor": f"if(kind = 'script', concat('Vendor ', toString({_VENDOR})), '')",
            "method": "'GET'",
            "status": f"multiIf({_chance(_VIEW, 41)} < 0.01, 500, {_chance(_VIEW, 41)} < 0.03, 404, 200)",
            "size": _lognormal(_VIEW, 42, 8000, 1),
            **{name: f"if(entry, {_lognormal(_VIEW, salt, 20, 0.6)}, 0)" for name, salt in (("dns", 45), ("tcp", 48), ("tls", 51))},
            "ttfb": _lognormal(_VIEW, 54, 120, 0.7),
            "download": _lognormal(_VIEW, 57, 8, 0.8),
            "duration": "dns + tcp + tls + ttfb + download + 2",
        },
    ),
    "blocking": (
        0.1,
        {
            "host": f"concat('cdn.vendor', toString({_VENDOR}), '.example')",
            "script": "concat(host, '/tag.js')",
            "vendor": f"concat('Vendor ', toString({_VENDOR}))",
            "blocked": _lognormal(_VIEW, 60, 90, 0.6),
        },
    ),
    "errors": (
        0.02,
        {
            "error_group": f"lower(hex(intHash64({_rank(_VIEW, 63, 300)})))",
            "grouping_version": "1",
            "error_name": "'TypeError'",
            "error_message": "concat('Cannot read ', error_group)",
            "stack": "concat('TypeError\\n    at run (https://example.com/app.js:1:', toString(length(page)), ')')",
            "error_kind": "'error'",
            "occurrences": "1",
        },
    ),
}  # fmt: skip


def sampled(share: float) -> str:
    return f"NOT custom AND {_chance(_VIEW, int(share * 1000) + 70)} < {share}"
