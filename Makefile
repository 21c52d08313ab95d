PYTHON ?= python3
BIN := .venv/bin
BIOME_VERSION := 2.6.11
BIOME_FOLDER := .venv/biome-$(BIOME_VERSION)
BIOME := $(BIOME_FOLDER)/node_modules/.bin/biome

.PHONY: demo test lint format goldens bench screenshots

demo: .venv/.installed
	$(BIN)/reviewtool demo

test: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.installed-dev $(BIOME)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djlint templates --check
	$(BIOME) ci --error-on-warnings

format: .venv/.installed-dev $(BIOME)
	$(BIN)/ruff format .
	$(BIN)/djlint templates --reformat --quiet || $(BIN)/djlint templates --check
	$(BIOME) check --write

goldens: .venv/.installed-dev
	UPDATE_GOLDENS=1 $(BIN)/pytest -k golden

bench: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	$(BIN)/python -m tests.bench

screenshots: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	$(BIN)/python -m scripts.screenshots

$(BIOME): | $(BIN)/python
	npm install --silent --no-save --no-package-lock --prefix $(BIOME_FOLDER) @biomejs/biome@$(BIOME_VERSION)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed
