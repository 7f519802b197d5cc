PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup training test quick lint

run: setup
	$(BIN)/judgeboard serve

setup: .venv/.installed

# What `judgeboard train` needs.
training: .venv/.installed-training

test: .venv/.installed-dev
	$(BIN)/pytest

# Needs no model, browser or Ollama, and leaves out the pages, the commands and the longest ordeals.
quick: .venv/.installed-dev
	$(BIN)/pytest -m "not (model or browser or ollama)" tests/judges tests/storage \
		--ignore tests/judges/providers --ignore tests/storage/test_durability.py

# mypy cannot follow the editable install, so it reads the checkout through a link named judgeboard.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	links=$$(mktemp -d) && ln -s "$(CURDIR)" "$$links/judgeboard" && MYPYPATH=$$links $(BIN)/mypy; \
	status=$$?; rm -r "$$links"; exit $$status

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.installed-training: .venv/.installed
	bash .ci/install-torch $(BIN)/python
	$(BIN)/pip install -e '.[train]'
	touch $@

.venv/.installed-dev: .venv/.installed-training
	$(BIN)/pip install -e '.[dev]'
	touch $@
