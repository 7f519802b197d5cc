PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test quick lint

run: setup
	$(BIN)/judgeboard serve

setup: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/pytest

# Needs no model, browser or Ollama.
quick: .venv/.installed-dev
	$(BIN)/pytest -m "not (model or browser or ollama or slow)"

# mypy cannot follow the editable install, so it reads the checkout through a link named judgeboard.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	links=$$(mktemp -d) && ln -s "$(CURDIR)" "$$links/judgeboard" && MYPYPATH=$$links $(BIN)/mypy; \
	status=$$?; rm -r "$$links"; exit $$status

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	bash .ci/install-torch $(BIN)/python
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install -e '.[dev]'
	touch $@
