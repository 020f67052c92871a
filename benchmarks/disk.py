"""The room that each kind of event takes once it is merged, against the flat table."""

from benchmarks.support.bench import FULL_SIZE, Bench


def run(bench: Bench) -> None:
    sizes = bench.large.sizes
    if bench.page_views >= FULL_SIZE:
        bench.limit(
            "on disk for a page view, summaries included", sum(sizes["actions"]), 30, "B", bench.flat.row_bytes()
        )
    for table, (rows, summaries) in sizes.items():
        bench.report(f"  an event in {table}, and in its summaries", f"{rows:.1f}+{summaries:.1f} B")
