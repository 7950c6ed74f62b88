# The first use of any target installs what is missing, and says so before it does.

PYTHON ?= python3
BIN := .venv/bin
SCENE ?= playground
# pip leaves this out of an editable install, and Python may be told not to do it on import.
BYTE_COMPILE := $(BIN)/python -m compileall -q sim sandbox

GRAPHICS_PACKAGES := libgl1 libegl1 libgl1-mesa-dri libxrender1
TEST_PACKAGES := xvfb xdotool

.PHONY: run test setup lint wheel-test bench docs graphics test-tools

run: graphics .venv/installed
	$(BIN)/jounce $(SCENE)

test: graphics test-tools .venv/installed-dev
	$(BIN)/jounce compile
	$(BIN)/pytest

setup: graphics test-tools .venv/installed-dev
	$(BIN)/jounce compile

lint: graphics .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-test: graphics .venv/installed-dev
	PYTHON=$(BIN)/python sh .ci/try-wheel

bench: setup
	$(BIN)/pip install --quiet -e ".[bench]"
	$(BIN)/python -m tests.benchmarks.compare

docs: setup
	$(BIN)/python -m tests.regenerate

graphics:
	@sh .ci/need-packages $(GRAPHICS_PACKAGES)

test-tools:
	@sh .ci/need-packages $(TEST_PACKAGES)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Jounce needs Python 3.11 or later.")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || sh .ci/need-packages python3-venv
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Jounce and its libraries into .venv"
	$(BIN)/pip install --quiet -e .
	$(BYTE_COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing Jounce, its libraries and its test tools into .venv"
	$(BIN)/pip install --quiet -e ".[dev]"
	$(BYTE_COMPILE)
	@touch $@ .venv/installed
