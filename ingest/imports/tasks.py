from ingest.imports import loading  # noqa: F401  It registers the handler of import jobs.
