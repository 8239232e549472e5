PYTHON ?= python3
BIN := .venv/bin
PIP := bin/python -m pip install --quiet --disable-pip-version-check
INSTALL := .venv/$(PIP) --constraint requirements.lock
# pip compiles no editable package, and bots may not write bytecode.
COMPILE := $(BIN)/python -m compileall -q arena

.PHONY: demo install test test-edges test-lowest test-vm lint bench lock

demo: .venv/installed
	$(BIN)/arena run demo

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m "not edge"

test-edges: .venv/installed-dev .venv/kaggle/installed
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m edge

# The quick tests again, with each dependency at the lowest version that pyproject.toml allows.
test-lowest: .venv/lowest/installed
	.venv/lowest/bin/pytest --numprocesses 3 --dist worksteal -m "not edge"

# Needs Debian's mmdebstrap, e2fsprogs and QEMU. `make test-vm ARCH=arm64` emulates the other processor.
ARCH ?= amd64
test-vm: .venv/installed-dev
	$(BIN)/python -m tests.vm.host --arch $(ARCH)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	for bot in $(filter-out bots/expert/%,$(wildcard bots/*/bot.py)); do $(BIN)/mypy $$bot || exit 1; done
	mkdir -p .venv/borrowed && cp bots/search/bot.py .venv/borrowed/search.py
	MYPYPATH=.venv/borrowed $(BIN)/mypy bots/expert/bot.py
	$(BIN)/lint-imports

# Run it on a quiet machine. It needs Linux, a C compiler and a JDK, and takes two hours or more.
bench: .venv/installed-dev .venv/kaggle/installed
	for name in speed uci classroom term marks copies steps size cluster clock web luck tune; do \
		OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.$$name || exit 1; echo; done
	PATH=$(CURDIR)/.venv/kaggle/bin:$$PATH $(BIN)/python -m benchmarks.kaggle

# Needs uv, which resolves for every supported Python and platform at once.
lock:
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock
	sed -nE 's/.*"([a-z0-9-]+)(\[[a-z]+\])?>=([0-9.]+).*/\1==\3/p' pyproject.toml | grep -v hatchling | \
		uv pip compile pyproject.toml --constraint - --quiet --all-extras --python-version 3.11 --python-platform linux \
		--no-header --no-annotate --output-file requirements-lowest.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "arena needs Python 3.11 or later. Name one: make PYTHON=python3.12"; exit 2; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@$(COMPILE)
	@touch $@ .venv/installed

.venv/lowest/installed: pyproject.toml requirements-lowest.lock | $(BIN)/pip
	$(PYTHON) -m venv .venv/lowest
	.venv/lowest/bin/python -m pip install --quiet --disable-pip-version-check \
		--constraint requirements-lowest.lock --editable '.[dev]'
	@touch $@

# Kaggle's games run in the python3 on the PATH. The package's own dependencies conflict with ours, and are not needed.
.venv/kaggle/installed: requirements.lock | $(BIN)/pip
	$(PYTHON) -m venv .venv/kaggle
	.venv/kaggle/$(PIP) --constraint requirements.lock jsonschema msgspec numpy requests
	.venv/kaggle/$(PIP) --no-deps kaggle-environments==1.33.3
	@touch $@
