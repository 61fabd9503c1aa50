# `make demo` and `make test` set up all that they need in .venv.
PYTHON ?= python3
# scripts/pip_install chooses the build of torch for this machine. For another: make demo TORCH="torch==2.9.1"
TORCH ?=

BIN := .venv/bin
# Software rendering and the furniture for the simulator, and the cv_bridge that the decoder is checked against.
TEST_PACKAGES := libegl1 libegl-mesa0 libgl1-mesa-dri libgl1 sweethome3d-furniture python3-cv-bridge
INSTALL_INPUTS := pyproject.toml requirements.txt setup.py CMakeLists.txt $(wildcard msg/*.msg srv/*.srv)

# .venv has a ROS of its own, which must not mix with one that the shell has sourced.
unexport ROS_DISTRO AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH PYTHONPATH RMW_IMPLEMENTATION
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE ROS_STATIC_PEERS ROS_DISCOVERY_SERVER
ifdef ROS_DISTRO
unexport LD_LIBRARY_PATH
endif
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: demo test lint soak

demo: .venv/.robot
	$(BIN)/eqamx demo

test: .venv/.everything
	scripts/system_packages $(TEST_PACKAGES)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: .venv/.everything
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/.robot
	$(BIN)/eqamx soak

# Debian splits venv and the headers from Python, and ROS's message libraries are C++.
.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 or newer is needed; set PYTHON")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/system_packages python3-venv
	@test -f "$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" \
		|| scripts/system_packages python3-dev
	@command -v $(firstword $(CXX)) >/dev/null || scripts/system_packages g++
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(if $(TORCH),$(BIN)/pip install $(TORCH))
	touch $@

.venv/.robot: $(INSTALL_INPUTS) | .venv/.created
	$(BIN)/python scripts/pip_install -e .
	touch $@

.venv/.everything: $(INSTALL_INPUTS) | .venv/.created
	$(BIN)/python scripts/pip_install -e ".[train,dev]"
	touch $@ .venv/.robot
