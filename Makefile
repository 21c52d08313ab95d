PYTHON ?= python3
BIN := .venv/bin
BIOME_VERSION := 2.6.11
BIOME_FOLDER := .venv/biome-$(BIOME_VERSION)
BIOME := $(BIOME_FOLDER)/node_modules/.bin/biome

.PHONY: demo test test-slow test-agents test-pages lint format goldens bench screenshots

demo: .venv/.installed
	$(BIN)/reviewtool demo

test: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	$(BIN)/pytest -n auto --dist worksteal -m slow

test-agents: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	$(BIN)/python -m tests.agents

test-pages: .venv/.installed-dev
	$(BIN)/python scripts/install_browser.py
	npm install --silent --no-save --no-package-lock --prefix .venv/vite vite
	$(BIN)/python -m tests.pages .venv/vite/node_modules/.bin/vite
	$(BIN)/python -m tests.pages .venv/vite/node_modules/.bin/vite --chromium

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
	$(BIN)/python -m tests.bench $(BENCH)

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
