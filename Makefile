PYTHON ?= python3
BIN := .venv/bin
PINS := pyproject.toml constraints.txt
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt

.PHONY: demo setup test test-install test-safeguards test-librdkafka lint soak bench pins

demo: .venv/demo.installed
	$(BIN)/ccc demo

setup: .venv/all.installed

test: setup
	$(BIN)/pytest

# Builds the wheel, and installs it as users and the Dockerfile do.
test-install: setup
	$(BIN)/pytest -m install

# Takes each safeguard out of a worker, and expects its crash test to notice.
test-safeguards: setup
	$(BIN)/pytest -m safeguards

test-librdkafka: setup
	CCC_TEST_BROKER=librdkafka $(BIN)/pytest tests/stream/worker

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: setup
	$(BIN)/python -m tests.benchmarks.soak

bench: setup
	$(BIN)/python -m tests.benchmarks $(EVENTS)

# After upgrading packages in .venv.
pins:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/demo.installed: $(PINS) | $(BIN)/python
	$(INSTALL) --editable '.[demo]'
	touch $@

.venv/all.installed: $(PINS) | $(BIN)/python
	$(INSTALL) --editable '.[demo,export,console,dev]'
	touch $@ .venv/demo.installed
