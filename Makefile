PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: reports test lint schema messages lock

reports: .venv/installed
	$(BIN)/snakemake --cores 4 --quiet all

test: .venv/installed-dev
	$(BIN)/pytest -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(PIP) --constraint requirements.lock --editable .
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(PIP) --constraint requirements.lock --editable '.[dev]'
	touch $@ .venv/installed

schema: .venv/installed
	$(BIN)/python -c 'import json, pcacore.settings.schema as s; print(json.dumps(s.Settings.model_json_schema(), indent=1))' > workflow/schemas/analysis.schema.json

messages: .venv/installed
	$(BIN)/python tests/catalog.py

# Needs uv. Versions only, for every system and Python from 3.11.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate pyproject.toml --output-file requirements.lock
