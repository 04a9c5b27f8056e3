PYTHON ?= python3
BIN := .venv/bin
EXAMPLES := $(basename $(notdir $(wildcard $(patsubst %,notebooks/%.ipynb,your_data mix_design validation))))
NOTEBOOKS ?= $(filter-out $(EXAMPLES) measured_asphalt,$(basename $(notdir $(wildcard notebooks/*.ipynb))))

.PHONY: reproduce examples measured full test lint bench
.NOTPARALLEL:

# The papers and the overview: pages in results/html, and fresh notebooks/ and figures/.
reproduce: .venv/pinned
	$(BIN)/mixlab reproduce $(NOTEBOOKS) --out results
	@$(BIN)/python tools/refresh.py results $(NOTEBOOKS)
	@$(BIN)/python tools/readme_findings.py

# The worked examples of the lab tool.
examples: .venv/pinned
	$(BIN)/mixlab reproduce $(EXAMPLES) --out results
	@$(BIN)/python tools/refresh.py results $(EXAMPLES)
	$(BIN)/mixlab analyse data/volcanic_ash/table_7_strengths.csv --target "Strength (MPa)" \
		--model network --manuscript --out results/manuscript
	cp results/manuscript/manuscript.docx docs/manuscript/example.docx

# The asphalt papers' protocols on measured mixes. It downloads a workbook, unless WORKBOOK=PATH names a copy.
measured: .venv/pinned
	$(if $(WORKBOOK),MIXLAB_WORKBOOK="$(WORKBOOK)") $(BIN)/mixlab reproduce measured_asphalt --out results
	@$(BIN)/python tools/refresh.py results measured_asphalt

# All 3,600 networks of the silica fume search. The committed notebook stays the default run's.
full: .venv/pinned
	$(BIN)/mixlab reproduce silica_fume --full --out results
	cp results/figures/silica_fume/*_full* figures/silica_fume/

lint: .venv/pinned
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers auto
	$(BIN)/lint-imports --no-cache

test: lint
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadgroup
	$(BIN)/python tools/guard.py

bench: .venv-bench/pinned
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 .venv-bench/bin/python tests/benchmarks/peers.py

.venv/pinned: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -c 'import sys; sys.exit(0 if sys.version_info >= (3, 15) else "Python 3.15 is needed. Delete .venv, then: make PYTHON=python3.15")'
	$(BIN)/python -m pip install -q --disable-pip-version-check -r requirements.txt
	$(BIN)/python -m pip install -q --disable-pip-version-check --no-deps --no-build-isolation -e .
	@touch $@

.venv-bench/pinned: tests/benchmarks/requirements.txt pyproject.toml
	test -x .venv-bench/bin/pip || $(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install -q --disable-pip-version-check -c requirements.txt -e .
	@# neuro-fuzzy-toolbox is plain Python and runs on 3.15, though it declares 3.12 at most.
	.venv-bench/bin/python -m pip install -q --disable-pip-version-check --ignore-requires-python -r tests/benchmarks/requirements.txt
	@touch $@
