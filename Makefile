PYTHON ?= python3
PYTHON310 ?= python3.10
BIN := .venv/bin
# Without bytecode, each process that a test starts spends seconds compiling JAX.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint pytest peers

demo: .venv/installed
	$(BIN)/leeway train quadruped-walk --safety 0.3 --steps 160000

test: .venv/installed-dev
	$(MAKE) --no-print-directory -j2 lint pytest

lint:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest:
	$(BIN)/pytest -n 2 --dist worksteal

# For benchmarks/speed.py. OmniSafe needs Python 3.10.
peers:
	$(PYTHON) -m venv .peers/baselines
	.peers/baselines/bin/pip install --quiet sbx-rl==0.28.0 stable-baselines3==2.9.2 envpool==1.2.5
	$(PYTHON310) -m venv .peers/omnisafe
	.peers/omnisafe/bin/pip install --quiet omnisafe==0.5.0 "numpy<2"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@ .venv/installed
