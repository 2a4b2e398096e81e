# Everything is made in .env/ and build/. docs/install.md describes the targets.

CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))) $(MAMBA_EXE) $(CONDA_EXE))
PREFIX ?= $(HOME)/.local
# One job for each core, as far as memory goes: a unit that includes LibTorch takes up to 2 GB.
JOBS ?= $(shell awk -v jobs=$$(nproc) '/MemAvailable/ { fit = int($$2 / 2e6) } \
  END { print (fit < 1 ? 1 : fit < jobs ? fit : jobs) }' /proc/meminfo)
HOUSING_URL ?= https://raw.githubusercontent.com/ageron/handson-ml2/master/datasets/housing/housing.csv
HOUSING_SHA256 := 8a3727f4cf54ac1a327f69b1d5b4db54c5834ea81c6e4efc0d163300022a685e
HOUSING = $(or $(DATA),out/housing.csv)
HOUSING_DOWNLOAD = $(if $(DATA),,out/housing.csv)
FUZZ_SECONDS ?= 300
WHEEL_PYTHON ?= .env/wheel/bin/python

ENV = $(realpath .env/build)
LINT = $(realpath .env/lint)
CMAKE = $(ENV)/bin/cmake
CTEST = $(ENV)/bin/ctest --output-on-failure -j $(JOBS) --test-dir
TOOLS = -G Ninja -DCMAKE_MAKE_PROGRAM=$(ENV)/bin/ninja -DCMAKE_PREFIX_PATH='$(ENV);$(CURDIR)/build/installed' \
  -DCMAKE_C_COMPILER=$(ENV)/bin/gcc -DMPI_HOME=$(ENV) --no-warn-unused-cli
GCC = $(TOOLS) -DCMAKE_CXX_COMPILER=$(ENV)/bin/g++
# Clang reads the C and C++ libraries of the environment's GCC.
CLANG_FLAGS = --target=$(shell $(ENV)/bin/gcc -dumpmachine) --gcc-toolchain=$(ENV) \
  --sysroot=$(shell $(ENV)/bin/gcc -print-sysroot) -isystem$(ENV)/include
PYTHON = $(ENV)/bin/python
IN_WHEEL_ENV = PATH=$(CURDIR)/.env/wheel/bin:$$PATH CC=gcc CXX=g++ CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS)
PEERS = .env/peers/bin/python

.PHONY: all python keywords wheel test-python test-wheel demo paper models test test-exports test-examples test-docs lint sanitize fuzz install \
  bench bench-accuracy bench-calibration bench-tasks bench-python bench-predict portfolio
.NOTPARALLEL:

all: build/build.ninja
	$(CMAKE) --build build -j $(JOBS)

python: build/build.ninja .env/build/python-made
	grep -q '^ARCHITOPE_PYTHON:BOOL=ON' build/CMakeCache.txt || \
	  $(CMAKE) build -DARCHITOPE_PYTHON=ON -DPython_EXECUTABLE=$(PYTHON)
	$(CMAKE) --build build -j $(JOBS)
	@echo $(CURDIR)/build/python > "$$($(PYTHON) -c 'import site; print(site.getsitepackages()[0])')/architope.pth"
	@echo "Start $(PYTHON), and import architope."

keywords: python
	$(PYTHON) -P python/write_keywords.py > build/keywords.py
	cp build/keywords.py python/architope/_keywords.py

wheel: .env/wheel/wheel-made
	rm -rf build-wheel/dist
	$(IN_WHEEL_ENV) python -m pip wheel . --no-deps --no-build-isolation -w build-wheel/dist \
	  -C build-dir=build-wheel
	$(IN_WHEEL_ENV) python packaging/carry_libraries.py build-wheel/dist/*.whl dist

demo: all
	@mkdir -p out/demo
	build/architope generate --rows 6000 --out out/demo/pattern.csv
	build/architope compare out/demo/pattern.csv --target y --drop part --out out/demo

paper: all $(HOUSING_DOWNLOAD)
	build/architope compare $(HOUSING) --config configs/california.json \
	  --out out/paper $(ARGS)

out/housing.csv:
	@mkdir -p out
	$(ENV)/bin/cmake -DURL='$(HOUSING_URL)' -DSHA256=$(HOUSING_SHA256) -DFILE=$@ -P third_party/download.cmake

models: all $(HOUSING_DOWNLOAD)
	build/architope compare $(HOUSING) --config configs/california-winners.json --out out/models
	cp out/models/models/*.architope models
	build/architope fit $(HOUSING) --target median_house_value --partition ocean_proximity \
	  --effort quick --out models/california.architope

install: all
	$(CMAKE) --install build --prefix $(PREFIX)

test: build/build.ninja
	$(CMAKE) --build build -j $(JOBS) --target architope_tests
	$(CTEST) build

test-python: python
	$(PYTHON) -m pytest -q tests/python

test-wheel: wheel
	rm -rf build-wheel/venv
	$(WHEEL_PYTHON) -m venv build-wheel/venv
	build-wheel/venv/bin/pip install -q dist/*.whl lightgbm==4.7.0 onnxruntime==1.32.0
	cd build-wheel/venv && for order in before after; do \
	  bin/python $(CURDIR)/tests/python/installed.py $$order || exit; done
	cd build-wheel/venv && bin/architope generate --rows 500 --out pattern.parquet && \
	  bin/architope fit pattern.parquet --target y --effort quick --out pattern.architope

test-exports: all .env/build/python-made
	$(CMAKE) --build build -j $(JOBS) --target onnx_operations
	$(PYTHON) tests/export/runtimes.py build/architope

test-examples: all .env/build/python-made
	$(CMAKE) --install build --prefix build/installed > /dev/null
	$(CMAKE) -S examples -B build/examples $(GCC) -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
	  -DPython_EXECUTABLE=$(PYTHON)
	$(CMAKE) --build build/examples -j $(JOBS)
	$(CTEST) build/examples

test-docs: all .env/build/python-made
	.ci/run-shown README.md docs/tutorial.md

lint: build/build.ninja .env/lint/made
	$(LINT)/bin/clang-format --dry-run --Werror $$(find include src python tests bench examples -name '*.cpp' -o -name '*.h')
	$(LINT)/bin/python .ci/includes.py
	$(LINT)/bin/ruff check
	$(LINT)/bin/ruff format --check
	$(LINT)/bin/mypy python bench examples packaging .ci
	$(LINT)/bin/python .ci/tidy.py --jobs $(JOBS) --only '$(ONLY)' build -- $(CLANG_FLAGS)

sanitize: build-sanitize/build.ninja
	$(CMAKE) --build build-sanitize -j $(JOBS) --target architope_tests
	$(CTEST) build-sanitize

fuzz: build-sanitize/build.ninja
	$(CMAKE) --build build-sanitize -j $(JOBS) --target architope_fuzz
	for name in $(or $(ONLY),table options model); do \
	  build-sanitize/tests/architope_fuzz $$name build-sanitize/corpus/$$name \
	    -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=build-sanitize/$$name- || exit; \
	done

build/architope_bench: all
	$(CMAKE) --build build -j $(JOBS) --target architope_bench

bench: build/architope_bench .env/peers/made
	$(PEERS) bench/speed.py build/architope_bench $(ARGS)
	build/architope_bench cliffs
	build/architope_bench scaling

bench-accuracy: all .env/peers/made
	$(PEERS) bench/accuracy.py build/architope $(TABLES) $(ARGS)

bench-calibration: all .env/peers/made
	$(PEERS) bench/calibration.py build/architope $(ARGS)

bench-tasks: all .env/peers/made
	$(PEERS) bench/tasks.py build/architope $(TABLES) $(ARGS)

bench-python: python build/architope_bench
	$(PYTHON) bench/estimators.py build/architope_bench

bench-predict: build/architope_bench .env/peers/made
	$(PEERS) bench/predict.py build/architope build/architope_bench $(TABLES) $(ARGS)

portfolio: build/architope_bench .env/peers/made
	$(PEERS) bench/portfolio.py build/architope build/architope_bench $(TABLES) src/ensemble/portfolio.json $(ARGS)
	$(PEERS) bench/portfolio.py build/architope build/architope_bench $(TABLES) \
	  src/ensemble/portfolio-likelihood.json --likelihood $(ARGS)

TABLES = $(or $(DATA),$(error Name the folder of the tables: make $@ DATA=folder))

build/build.ninja: | .env/build/made
	$(CMAKE) -S . -B build $(GCC) $(CMAKE_ARGS)

build-sanitize/build.ninja: | .env/build/made .env/lint/made
	$(CMAKE) -S . -B build-sanitize $(TOOLS) -DARCHITOPE_SANITIZE=ON \
	  -DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath-link,$(ENV)/lib \
	  -DCMAKE_CXX_COMPILER='$(LINT)/bin/clang-22;--driver-mode=g++' -DCMAKE_CXX_FLAGS='$(CLANG_FLAGS)'

# `made` is a copy of the file that the environment was last brought in line with.
.env/build/made .env/wheel/made: third_party/environment.yml
.env/lint/made: third_party/environment-lint.yml
.env/build/python-made: third_party/environment-python.yml | .env/build/made
.env/wheel/wheel-made: third_party/environment-wheel.yml | .env/wheel/made
.env/peers/made: bench/environment.yml
.env/build/made .env/build/python-made .env/lint/made .env/peers/made .env/wheel/made \
  .env/wheel/wheel-made:
	$(if $(CONDA),,$(error Install micromamba, mamba or conda first: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html))
	cmp -s $< $@ || CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
	  $(CONDA) env $(if $(wildcard $(@D)/conda-meta),update,create) -q -p $(CURDIR)/$(@D) -f $<
	@cp $< $@
