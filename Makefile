PYTHON ?= python3
PROFILE ?= quick
BIN := .venv/bin
TORCH := $(shell grep '^torch==' constraints.txt)

.PHONY: repro test test-quick setup browser

repro: setup
	@$(BIN)/leaklab repro --profile $(PROFILE)

test: .venv/.dev browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2 --dist loadgroup

test-quick: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

setup: .venv/.installed

# The report is tested in Chromium. Where this installs none, Selenium downloads one for the tests.
browser:
	@if ! command -v chromedriver >/dev/null && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && apt-get install -qq -y chromium chromium-driver >/dev/null \
		|| echo "apt could not install Chromium."; \
	fi

# On Linux the default torch brings gigabytes of CUDA, so a machine with no GPU gets the CPU build first.
.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("leaklab needs Python 3.11 or newer: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	@if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then \
		$(BIN)/python -m pip install --quiet --retries 1 --no-deps --index-url https://download.pytorch.org/whl/cpu '$(TORCH)' \
		|| echo "The CPU build of torch is out of reach; installing the default build."; \
	fi
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@test -e .git || $(BIN)/dvc config --local core.no_scm true
	@touch $@

.venv/.dev: .venv/.installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
