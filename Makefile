PYTHON ?= python3
BIN := .venv/bin
PINS := pyproject.toml constraints.txt
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# Most tests wait for a broker's group to settle, so three fit on two cores.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist worksteal

# Nothing is compiled at install, so each of the tests' many processes would compile it all again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo setup test test-quick test-install test-safeguards test-librdkafka kafka test-kafka
.PHONY: test-worker test-training test-browser test-kafka-short fuzz lint soak bench pins

demo: .venv/demo.installed
	$(BIN)/ccc demo

setup: .venv/all.installed

test: setup
	$(PYTEST) --ignore tests/export --ignore tests/stream/worker

# Kills, freezes and rebalances real workers.
test-worker: setup
	$(PYTEST) tests/stream/worker

# Trains and exports small models, with torch.
test-training: setup
	$(PYTEST) tests/export

# The tests that start no process and train no model, with few examples of each property.
test-quick: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal --no-processes -rfE --ignore tests/export \
		--hypothesis-profile=quick

# Installs as users and the Dockerfile do, with the lowest and with the newest dependencies.
test-install: setup
	$(PYTEST) -m install

# The console in Chromium and Firefox, at a desk's width and a phone's.
test-browser: setup
	$(PYTEST) -m browser tests/browser

# Takes each safeguard out of a worker, and expects its crash test to notice.
test-safeguards: setup
	$(PYTEST) -m safeguards

# Left out are the tests that spend minutes on the model or the disk, and not on the broker.
test-librdkafka: setup
	CCC_TEST_BROKER=librdkafka $(PYTEST) tests/stream/worker \
		-k 'not (real_threads or worst_records or state_folder)'

# These three need Java 17, and the last two Maven.
kafka: setup
	exec $(BIN)/python -m tests.kafka $(or $(PORT),9092)

test-kafka: setup
	CCC_TEST_BROKER=kafka $(PYTEST) tests/stream
	CCC_TEST_BROKER=kafka $(PYTEST) --dist loadfile -m kafka tests/kafka

test-kafka-short: setup
	CCC_TEST_BROKER=kafka $(PYTEST) --dist loadfile -m kafka tests/kafka \
		-k 'wakes or aborted or reaches_a_quiet or quiet_restart or every_command or debezium or test_up or test_console'

# The property tests, with many more examples and a new seed.
fuzz: setup
	$(BIN)/pytest tests/core/fuzz tests/stream/act/test_property.py tests/stream/together --hypothesis-profile=fuzz

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# On three brokers of Apache Kafka, with a thousand events for each fault.
soak: setup
	$(BIN)/python -m tests.benchmarks.soak --faults $(or $(FAULTS),300)

# EVENTS are real events. The posts in RATED have their toxicity, those in MODERATED say whether
# they were removed, and those in LEARNT have an `abuse` from which the cheap peer learns.
# `ccc learn` is tried on each of FORUMS.
EVENTS ?= ../shared/data/wiki_threads.jsonl
RATED ?= ../shared/data/civil_comments_sample.csv
MODERATED ?= ../shared/data/threads/cmv.jsonl
LEARNT ?= ../shared/data/corpus/abuse.jsonl
FORUMS ?= $(MODERATED) $(foreach name,github slurs toxichat reddit_misogyny convabuse,../shared/data/corpus/$(name).jsonl)

bench: setup
	$(BIN)/python -m tests.benchmarks $(RATED) $(MODERATED) $(LEARNT)
	$(BIN)/python -m tests.benchmarks.against_release $(EVENTS) $(RATED)
	$(BIN)/python -m tests.benchmarks.kernels $(EVENTS)
	$(BIN)/python -m tests.benchmarks.stream_speed $(EVENTS)
	$(BIN)/python -m tests.benchmarks.scale $(EVENTS)
	$(BIN)/python -m tests.benchmarks.footprint
	$(BIN)/python -m tests.benchmarks.idle
	$(BIN)/python -m tests.benchmarks.console_queue
	$(BIN)/python -m tests.benchmarks.console_index
	$(BIN)/python -m tests.benchmarks.long_thread
	$(BIN)/python -m tests.benchmarks.perspective_outage $(EVENTS)
	$(BIN)/python -m tests.benchmarks.dearest_post $(EVENTS)
	$(BIN)/python -m tests.benchmarks.serve $(EVENTS)
	$(BIN)/python -m tests.benchmarks.policies $(EVENTS)
	$(BIN)/python -m tests.benchmarks.erasure
	$(BIN)/python -m tests.benchmarks.learning $(EVENTS) $(FORUMS)

# After upgrading packages in .venv. Torch pins its own GPU libraries.
pins:
	$(BIN)/python -m pip freeze --exclude-editable | sed -E 's/\+cpu$$//; /^(cuda|nvidia|triton)/d' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/demo.installed: $(PINS) | $(BIN)/python
	$(INSTALL) --editable '.[demo]'
	touch $@

.venv/all.installed: $(PINS) multilingual/pyproject.toml | $(BIN)/python
	$(INSTALL) --editable '.[demo,export,dev]' --editable ./multilingual
	touch $@ .venv/demo.installed
