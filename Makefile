PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo play test test-full lint docs extension bench

demo: $(VENV)/.installed
	$(BIN)/shogun-rules play senji --players 4 --watch --seed 1

play: $(VENV)/.installed-serve
	$(BIN)/shogun-rules serve

test: $(VENV)/.installed-test
	$(BIN)/pytest -n auto --dist worksteal

test-full: $(VENV)/.installed-test
	FULL_TESTS=1 $(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/shogun-rules format --check rulesets src
	$(BIN)/mypy

docs: $(VENV)/.installed-dev
	$(BIN)/zensical build --clean --strict

extension:
	cd editors/vscode && npm ci --silent --no-audit --no-fund --ignore-scripts && npm run --silent package

bench: $(VENV)/.installed-bench
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# An editable install leaves the source uncompiled, which slows every start where Python may not cache it.
define install
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable $(1)
	$(BIN)/python -m compileall -q src
	touch $@
endef

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(call install,.)

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(call install,".[$*]")
