# Each target sets up .venv first, with the versions in requirements.lock.
#   make play ARGS="--seed 3"      make test ARGS="-k resume"

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --no-compile --constraint requirements.lock --editable

.PHONY: play test lint lock results

play: .venv/installed
	$(BIN)/tallgrass play --planner local --show-choices $(ARGS)

# Workers that each use every core slow one another.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -rs $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .venv/linked && ln -sfn ../.. .venv/linked/tallgrass
	$(BIN)/pyright

# Writes docs/results.md and docs/options.md. PLAY="benchmark red" first plays those measurements again.
results: .venv/installed
	$(BIN)/python docs/build.py $(PLAY)

# Records what .venv holds. A build's local label, such as +cpu, is left out.
lock:
	{ echo '# Written by `make lock`, on Python 3.11.'; \
	  $(BIN)/python -m pip freeze --exclude-editable | sed 's/+.*//'; } > requirements.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch .venv/installed $@
