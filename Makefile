PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(if $(shell command -v uv),uv pip install --quiet --python .venv,$(BIN)/python -m pip install --quiet)
ASSET_SOURCES := $(shell find beacon tools dashboards/assets alerts/assets -type f -not -name '*.pyc' 2>/dev/null)
ASSETS := raah/built/version

# The tests start hundreds of processes, each of which would compile Django anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test test-frameworks lint format bench fuzz wheel lock install develop

run: install
	$(BIN)/raah serve

demo: install
	$(BIN)/raah demo

test: lint
	tools/install-programs chromium redis-server pg_ctlcluster=postgresql
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

test-frameworks: develop
	tools/install-programs chromium nginx caddy
	$(BIN)/pytest tests/frameworks

lint: develop
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	RAAH_DATA_DIR=.venv/lint $(BIN)/mypy
	npm run --silent lint

format: develop
	$(BIN)/ruff check --fix --quiet --exit-zero
	$(BIN)/ruff format
	npx biome check --write

bench: develop
	tools/install-programs wrk
	$(BIN)/python -m benchmarks $(ONLY)

# ONLY="--seconds 600 beacon urls" picks the time and the targets. Findings go to dist/fuzzing.
fuzz: develop
	$(INSTALL) 'atheris>=3'
	$(BIN)/python -m tests.fuzzing $(ONLY)

wheel: .venv/installed
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir dist .

# Needs uv. Add UPGRADE=--upgrade to move the pins forward.
lock:
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 $(UPGRADE) pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 $(UPGRADE) --group dev -c requirements.txt -o requirements-dev.txt

install: .venv/installed $(ASSETS)

develop: install .venv/developing

.venv/installed: requirements.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(INSTALL) -r requirements.txt
	$(INSTALL) --no-deps --editable .
	touch $@

.venv/developing: requirements-dev.txt .venv/installed
	$(INSTALL) -r requirements-dev.txt
	touch $@

# The linter is the mark of a full install: building a wheel leaves it out.
node_modules/@biomejs/biome/package.json: package-lock.json
	npm ci --silent
	touch $@

$(ASSETS): node_modules/@biomejs/biome/package.json $(ASSET_SOURCES)
	npm run --silent build
