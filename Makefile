PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
VENV ?= .venv
BIN := $(VENV)/bin
CONDA_CREATE := micromamba create -q -y -c conda-forge --no-deps

.PHONY: demo conda-packages test lint install-check

demo: $(VENV)/.demo
	$(BIN)/hanvec demo

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Copies two conda-forge packages into the virtual environment, because PyPI has neither spaCy's
# Chinese model nor a gensim wheel for this Python version. Also installs the servers that the
# integration tests start. Requires micromamba.
conda-packages: $(VENV)/.dev
	$(CONDA_CREATE) -p $(abspath $(VENV))/conda/parser spacy-model-zh_core_web_sm
	$(CONDA_CREATE) -p $(abspath $(VENV))/conda/gensim 'gensim=*=py$(subst .,,$(PYTHON_VERSION))*'
	cp -r $$(find $(VENV)/conda/parser $(VENV)/conda/gensim \
	  \( -name 'zh_core_web_sm*' -o -path '*/site-packages/gensim*' \) -prune) \
	  $(VENV)/lib/python$(PYTHON_VERSION)/site-packages/
	micromamba create -q -y -c conda-forge -p $(abspath $(VENV))/conda/servers opensearch meilisearch

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check: $(VENV)/.dev
	$(BIN)/python scripts/check_install.py

# Installs the extra `demo` or `dev`. The stamp file records that it is up to date.
$(VENV)/.demo $(VENV)/.dev: $(VENV)/.%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
