# Needs only Python 3.11 or newer. Each target sets up .venv by itself, and passes ARGS on:
#   make demo ARGS=--once
#   make test ARGS="tests/sql -k redact"

PYTHON ?= $(firstword $(foreach name,python3 python3.14 python3.13 python3.12 python3.11,\
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Tests often wait for a server, so it takes more processes than cores to keep two cores busy.
PYTEST_OPTIONS := -q -n 4 --dist worksteal
EXTRAS := dev,fast,django,kafka,nats,redis
MATRIX_VERSIONS := 14 18
MATRIX_TESTS := tests/sql tests/adapters/postgres/test_migrator.py tests/adapters/postgres/test_uninstall.py \
	tests/adapters/postgres/test_timeouts.py \
	tests/api/operations/operator/test_restoring.py tests/adapters/jobs/test_retention.py tests/api/rest/bus/test_publishing.py
FIREFOX_TESTS := tests/api/dashboard/test_access.py tests/api/dashboard/test_journeys.py \
	tests/api/dashboard/portal/test_journeys.py
# mypy and import-linter can't follow an editable install, so they see the four folders through links.
LINKS := build/links
SOURCES := core adapters api sql

.PHONY: help demo test test-matrix test-firefox test-extensions lint format bench fuzz chaos pin-release setup constraints clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' Makefile

demo: .venv/.runtime ## Run a small shop with its dashboard, on a private Postgres
	$(BIN)/rowcast demo $(ARGS)

test: setup ## Run the tests on a throwaway Postgres, or on ROWCAST_TEST_DATABASE_URL
	$(BIN)/python -m pytest $(PYTEST_OPTIONS) $(ARGS)

test-matrix: setup ## Run the SQL and migration tests on the oldest and newest PostgreSQL
	for version in $(MATRIX_VERSIONS); do \
		echo "PostgreSQL $$version"; \
		ROWCAST_TEST_DATABASE_URL= ROWCAST_TEST_POSTGRES_VERSION=$$version \
			$(BIN)/python -m pytest $(PYTEST_OPTIONS) $(MATRIX_TESTS) $(ARGS) || exit 1; \
	done

test-firefox: setup ## Run the browser tests of the main paths in Firefox
	ROWCAST_TEST_BROWSER=firefox $(BIN)/python -m pytest -q -n 2 $(FIREFOX_TESTS) $(ARGS)

test-extensions: setup ## Run the tests that need other software: Postgres's extensions, brokers and the like
	$(BIN)/python -m pytest -q -n 2 tests/extensions $(ARGS)

lint: setup $(SOURCES:%=$(LINKS)/rowcast/%) ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=$(LINKS) $(BIN)/mypy -p rowcast.core -p rowcast.adapters -p rowcast.api
	PYTHONPATH=$(LINKS) $(BIN)/lint-imports

format: setup ## Mend what ruff can
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: setup ## Run the benchmarks
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: setup ## Fuzz the parsers, for ten minutes each
	$(BIN)/python -m tests.fuzz $(ARGS)

chaos: setup ## Kill workers and crash Postgres under load, and check that nothing is lost
	$(BIN)/python -m tests.chaos $(ARGS)

pin-release: setup ## Keep a release's source and public surface for the tests. ARGS is its commit.
	$(BIN)/python -m tests.release.pin $(ARGS)

setup: .venv/.development ## Install everything for development into .venv

constraints: | $(BIN)/python ## Pin the newest versions that pyproject.toml allows
	$(BIN)/python -m venv --clear build/pins
	build/pins/bin/pip install --quiet '.[$(EXTRAS)]'
	build/pins/bin/pip list --format freeze --exclude rowcast --exclude pip > constraints.txt

clean: ## Remove .venv, builds and caches, but not the private Postgres in .rowcast
	rm -rf .venv build dist *.egg-info .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(BIN)/python:
	$(if $(PYTHON),,$(error Rowcast needs Python 3.11 or newer. Name yours with PYTHON=/path/to/python))
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Rowcast into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Rowcast and its development tools into .venv"
	@$(INSTALL) --editable '.[$(EXTRAS)]'
	@touch $@ .venv/.runtime

$(LINKS)/rowcast/%:
	@mkdir -p $(@D)
	@ln -s ../../../$* $@
