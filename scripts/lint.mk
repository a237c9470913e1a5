# Linters, over every tracked file. LINT_FILES narrows them: make lint LINT_FILES='a.c b.py'
tracked = $(or $(shell git ls-files $1),$(error git lists no files to lint here))
LINT_FILES ?= $(call tracked)
scripts_run_by = $(shell grep -lIE '^.!/.*($1)' /dev/null $(LINT_FILES))
PYTHON_FILES = $(sort $(filter %.py,$(LINT_FILES)) $(call scripts_run_by,python))
# Tests need no annotations; benchmark drivers and clients do.
PYTHON_SOURCES = $(filter-out tests/%,$(PYTHON_FILES)) $(filter tests/bench/%,$(PYTHON_FILES))

lint: lint-format lint-tidy lint-scripts

lint-format:
	clang-format --dry-run -Werror $(filter %.c %.h %.cpp,$(LINT_FILES)) </dev/null

# A rules.mk that generates headers makes them prerequisites of generated-headers.
lint-tidy: generated-headers
	@$(MAKE) -s $(patsubst %,tidy/%,$(filter-out $(FOREIGN_KERNELS),$(filter %.c,$(LINT_FILES)))) tidy-none

tidy/%:
	clang-tidy --quiet $* -- $(PROJECT_CPPFLAGS) $(TIDY_FLAGS) -std=c11 -fno-caret-diagnostics \
	    $(call kernel_flags,$*)

lint-scripts:
	flake8 /dev/null $(PYTHON_FILES)
	$(if $(strip $(PYTHON_SOURCES)),MYPYPATH=tests/bench mypy --scripts-are-modules --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES))
	shellcheck .ci/run $(call scripts_run_by,sh\b)

.PHONY: lint lint-format lint-tidy lint-scripts generated-headers tidy-none
