# Needs Python 3.11 or newer. Add EXTRAS=qnn to any target for the real QNN runtime.
PYTHON ?= python3
EXTRAS ?=

BIN := .venv/bin
READY := .venv/.ready $(EXTRAS:%=.venv/.with-%)

# Notebooks run on the kernel in .venv, even where the user has another one named python3.
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: serve book test refresh bench lock
.NOTPARALLEL:

serve: $(READY)
	$(BIN)/lpaikit book --source . --out _build/html --serve

book: $(READY)
	$(BIN)/lpaikit book --source . --out _build/html

test: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest
	$(BIN)/pytest --nbval --nbval-current-env notebooks book/*.ipynb

refresh: $(READY)
	$(BIN)/python scripts/refresh_outputs.py $(NOTEBOOKS)

bench: $(READY)
	@status=0; for script in tests/benchmarks/bench_*.py; do \
		echo "== $$script"; $(BIN)/python $$script || status=1; \
	done; exit $$status

# Keeps the present pins where pyproject.toml allows them. UPGRADE=1 takes the newest instead.
lock: | $(BIN)/uv
	echo "-e .[book,onnx,dev]" | $(BIN)/uv pip compile - --quiet --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" $(if $(UPGRADE),--upgrade) \
		--output-file requirements.txt

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.ready: requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and \
		'lpaikit needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12')"
	$(PYTHON) -m venv --clear .venv
	@echo "Installing requirements.txt. This takes a few minutes, once."
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	touch $@

.venv/.with-%: .venv/.ready
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable ".[$*]"
	touch $@
