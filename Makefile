# Each target sets up what it needs in .venv. Only Python 3.9 or later and a C compiler are assumed.
PYTHON ?= python3
OLDEST_PYTHON ?= python3.9
NEWEST_PYTHON ?= python3.13
SECONDS := 600
BIN := $(CURDIR)/.venv/bin
OUTER_PATH := $(PATH)
export PATH := $(BIN):$(PATH)

NATIVE := CMakeLists.txt $(wildcard python/*.p*) $(shell find include src -type f)
C_FILES := $(shell find include src tests examples bench -name '*.[ch]' -o -name '*.cl')

.PHONY: demo test test-python test-c test-arm test-old-x86 test-musl test-clang test-pythons \
	platforms dist fuzz lint format docs bench gpu check-all install clean

demo: .venv/built
	$(BIN)/python -m umiak examples/classify_text.py $(FILE)

test: test-python test-c

test-python: .venv/built .venv/test-tools
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# The C tests and the C example, as released and under ASan and UBSan.
test-c: .venv/build-tools
	$(call c_tests,c,)
	$(call c_tests,sanitized,-DUMIAK_SANITIZE=ON)

# NEON, under emulation. Debian's packages are gcc-aarch64-linux-gnu and qemu-user.
test-arm: .venv/build-tools
	$(call c_tests,arm,--toolchain tools/aarch64.cmake)

# The ordinary build, on an emulated CPU from before AVX.
test-old-x86: .venv/build-tools
	$(call c_tests,old-x86,'-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-x86_64;-cpu;core2duo' -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=x86_64)

# Debian's package is musl-tools. A device's driver, which is built for glibc, would not load.
test-musl: export UMIAK_TEST_DEVICE :=
test-musl: .venv/build-tools
	$(call c_tests,musl,-DCMAKE_C_COMPILER=musl-gcc)

test-clang: .venv/build-tools
	$(call c_tests,clang,-DCMAKE_C_COMPILER=clang)

# Each Python builds its own wheel from the sdist. The op table's references need NumPy 2.
test-pythons: .venv/build-tools
	rm -rf dist && $(BIN)/pip install --quiet build && $(BIN)/python -m build --sdist > /dev/null
	$(call python_tests,oldest,$(OLDEST_PYTHON),'numpy<2')
	$(call python_tests,newest,$(NEWEST_PYTHON),'numpy>=2')

platforms: test-arm test-old-x86 test-musl test-clang test-pythons

# The sdist, and a wheel that is built from it, in dist/.
dist: .venv/build-tools
	rm -rf dist && $(BIN)/pip install --quiet build && $(BIN)/python -m build

# Each parser under libFuzzer, for SECONDS each. It needs Clang.
fuzz: .venv/built
	cmake -S . -B build/fuzz -G Ninja -DCMAKE_C_COMPILER=clang -DUMIAK_FUZZ=ON > /dev/null
	cmake --build build/fuzz
	$(BIN)/python tools/fuzz.py build/fuzz --seconds $(SECONDS) $(ARGS)

lint: .venv/built .venv/lint-tools
	clang-format --dry-run --Werror $(C_FILES)
	ruff check .
	ruff format --check .
	mypy
	$(BIN)/python tools/check_layers.py
	cmake -S . -B build/lint -G Ninja -DUMIAK_PYTHON=ON -DUMIAK_TESTS=ON -DPython_EXECUTABLE=$(BIN)/python
	$(BIN)/python tools/tidy.py build/lint

format: .venv/lint-tools
	clang-format -i $(C_FILES)
	ruff check --fix-only --quiet .
	ruff format .

# With REAL_PADDLE set to a Python that has Paddle, it writes docs/coverage.md too.
docs: .venv/built .venv/test-tools
	$(BIN)/python tools/reference.py
	$(BIN)/python tools/chart.py
	$(BIN)/python tools/surface.py
	$(if $(REAL_PADDLE),$(BIN)/python tools/coverage.py $(REAL_PADDLE))

bench: .venv/built .venv/test-tools
	$(BIN)/python -m compileall -q python
	$(BIN)/python bench/run.py $(ARGS)

# The tests and the benchmark's rows on a GPU, in SECONDS. It installs nothing: see tools/gpu.py.
gpu:
	PATH='$(OUTER_PATH)' $(PYTHON) tools/gpu.py --seconds $(SECONDS) $(ARGS)

check-all: lint test platforms
	$(BIN)/python -m pytest -m slow --numprocesses auto --maxprocesses 4

install: .venv/built

# build/peers stays: the benchmark's peers are gigabytes to download.
clean:
	rm -rf .venv dist $(filter-out build/peers,$(wildcard build/*))

define c_tests
cmake -S . -B build/$(1) -G Ninja -DUMIAK_TESTS=ON -DUMIAK_WERROR=ON $(2) > /dev/null
cmake --build build/$(1)
ctest --test-dir build/$(1) --parallel 2 --output-on-failure --no-tests=error
endef

define python_tests
$(2) -m venv build/$(1)
build/$(1)/bin/pip uninstall --quiet --yes umiak
build/$(1)/bin/pip install --quiet "$$(echo dist/*.tar.gz)[mpi,vision]" $(3) pytest pytest-xdist scipy
build/$(1)/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m 'not slow and not device' \
	--ignore tests/python/gpu --ignore tests/python/ops tests/python tests/distributed tests/project/test_promises.py
endef

.venv/build-tools:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet scikit-build-core cmake ninja
	touch $@

.venv/test-tools: .venv/build-tools Makefile
	$(BIN)/pip install --quiet pytest pytest-xdist scipy pillow jieba==0.42.1 'setuptools<81' wheel
	$(BIN)/pip install --quiet 'nvidia-cuda-nvrtc-cu12; sys_platform == "linux"'
	@# Without their dependencies: LAC asks for Paddle, and RapidOCR for an OpenCV that needs libGL.
	$(BIN)/pip install --quiet --no-deps --no-build-isolation LAC==2.1.2
	$(BIN)/pip install --quiet --no-deps rapidocr-paddle==1.4.5 opencv-python-headless pyclipper shapely six PyYAML
	touch $@

.venv/lint-tools: .venv/build-tools tools/requirements.txt
	$(BIN)/pip install --quiet -r tools/requirements.txt
	touch $@

.venv/built: .venv/build-tools pyproject.toml $(NATIVE)
	$(BIN)/pip install --quiet --no-build-isolation --config-settings build-dir=build/python --editable '.[demo,mpi]'
	touch $@
