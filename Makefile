PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench requirements

run: .venv/.app
	$(BIN)/mlr-lab

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/.dev
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(ONLY)

# Needs uv, which resolves for every platform and Python version at once.
requirements:
	uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate --quiet \
		--custom-compile-command "make requirements" --output-file requirements.txt

.venv/.app: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install --quiet --constraint requirements.txt --editable ".[dev]"
	touch $@
