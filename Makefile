# Each target sets up .venv itself. It needs only make and Python 3.11 or newer: `make PYTHON=python3.12 ...` picks one.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# As pip does for a wheel. Where PYTHONDONTWRITEBYTECODE is set, every process would otherwise compile the package anew.
COMPILE := $(BIN)/python -m compileall -q certify

.PHONY: audit test test-pages lint clean

audit: $(VENV)/.installed
	@$(COMPILE)
	$(BIN)/python -m certify all

test: $(VENV)/.installed-dev
	@$(COMPILE)
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

# Needs Chromium, Poppler's tools and pdflatex. .ci/run names Debian's packages.
test-pages: $(VENV)/.installed-pages
	@$(COMPILE)
	$(BIN)/python -m pytest -q tests/pages/check_*.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

clean:
	rm -rf audit dist .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "certify needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,cluster]'
	touch $@ $(VENV)/.installed

$(VENV)/.installed-pages: pyproject.toml | $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet --editable '.[pages]'
	touch $@
