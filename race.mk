# Go's race detector, on the packages with shared state and on a host with many threads.
# The detector cannot start in a shared library, so that host has clinic linked in.
.PHONY: test-race

RACE := $(OUT)build/race

test-race: packages
	$(GO) test -race ./internal/opencl/cl/... ./internal/core/memory ./internal/report ./internal/cli/launcher
	$(GO) test -race ./internal/exec/kernel -run 'AtOnce|TestStop'
	$(GO) build -buildvcs=false -race -buildmode=c-archive -o $(RACE)/libclinic.a ./cmd/libclinic
	$(CC) -shared -fPIC -o $(RACE)/linked.so internal/icd/testdata/linked.c
	$(CC) -g -no-pie -rdynamic -o $(RACE)/threads internal/icd/testdata/threads.c \
		-Wl,--whole-archive $(RACE)/libclinic.a -Wl,--no-whole-archive -lOpenCL -lLLVM-$(LLVM) -lm -ldl -pthread
	for engine in interp jit auto; do \
		GORACE=halt_on_error=1 OCL_ICD_VENDORS=$(abspath $(RACE))/linked.so XDG_CACHE_HOME=$(abspath $(RACE))/cache \
		CLINIC_OPTIONS="--engine $$engine --error-exitcode 0" $(RACE)/threads || exit; \
	done
