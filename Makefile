GO ?= go
export CGO_ENABLED := 1

LLVM := $(shell sed -n 's/^.cgo LDFLAGS:.*-lLLVM-\([0-9]*\).*/\1/p' internal/compiler/llvm/llvm.go)
PACKAGES := gcc g++ libc6-dev clang-$(LLVM) llvm-$(LLVM)-dev ocl-icd-opencl-dev
TEST_PACKAGES := qemu-user clinfo cmake python3-pyopencl python3-pytest gdb pocl-opencl-icd chromium llvm-spirv-15 ccache lcov

# The tests build into a directory of their own.
OUT :=

# The programs that clinic starts, and users do not.
PROGRAMS := $(patsubst cmd/%/main.go,$(OUT)lib/%,$(wildcard cmd/clinic-*/main.go))

# clinic keeps a copy of libclc, since installing the package could remove Mesa's driver. This is the copy's last file.
LIBCLC := lib/libclc/libclc-$(LLVM).copyright

# The go command knows what is out of date, so its targets always run.
.PHONY: all $(OUT)bin/clinic $(OUT)lib/libclinic.so $(PROGRAMS) llvm-is-installed packages demo demo-mended test conformance conformance-sample lint clean
MAKEFLAGS += --no-print-directory

all: $(OUT)bin/clinic $(OUT)lib/libclinic.so $(OUT)lib/libclinic-heap.so $(PROGRAMS)

$(OUT)bin/clinic:
	$(GO) build -buildvcs=false -o $@ ./cmd/clinic

# The library needs libclc and the code generator beside it, even without the command.
$(OUT)lib/libclinic.so: $(OUT)$(LIBCLC) $(OUT)lib/clinic-codegen
	$(GO) build -buildvcs=false -buildmode=c-shared -o $@ ./cmd/libclinic
	@rm -f $(@:.so=.h)

# A build into another directory takes the checkout's copy if there is one, and so downloads nothing.
$(OUT)$(LIBCLC):
	@if test -n "$(OUT)" && test -f $(LIBCLC); then \
		mkdir -p $(@D) && cp --recursive --no-dereference $(dir $(LIBCLC)). $(@D); \
	else \
		scripts/copy-libclc libclc-$(LLVM) $(@D); \
	fi

$(OUT)lib/clinic-codegen $(OUT)lib/clinic-worker: llvm-is-installed

llvm-is-installed:
	@test -d /usr/lib/llvm-$(LLVM)/include/llvm-c || { echo "LLVM $(LLVM) is missing: 'make packages' installs what clinic needs." >&2; exit 1; }

$(PROGRAMS):
	$(GO) build -buildvcs=false -o $@ ./cmd/$(@F)

# Frame pointers let AddressSanitizer see who called malloc.
$(OUT)lib/libclinic-heap.so: $(wildcard internal/opencl/hostmemory/preload/*)
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -fno-omit-frame-pointer -fno-strict-aliasing -shared -fPIC -o $@ $(filter %.c,$^) -ldl

packages:
	@scripts/install-packages $(PACKAGES)

build/radixsort: examples/radixsort/main.c
	@mkdir -p build
	$(CC) -g -Wall -o $@ $< -lOpenCL

# The demonstration succeeds when clinic finds the bug, which its exit status of 66 says.
demo: packages
	@$(MAKE) all build/radixsort
	@echo; echo '$$ bin/clinic run -- build/radixsort examples/radixsort/sort.cl'
	@bin/clinic run --report build/demo.jsonl -- build/radixsort examples/radixsort/sort.cl; \
	test $$? = 66 && grep -q '"kind":"out-of-bounds"' build/demo.jsonl
	@echo; echo "clinic found the overflow. 'make demo-mended' runs the sort with enough __local memory."

demo-mended: packages
	@$(MAKE) all build/radixsort
	bin/clinic run -- build/radixsort examples/radixsort/sort.cl --mended

test: packages $(OUT)$(LIBCLC)
	@scripts/install-packages $(TEST_PACKAGES)
	@scripts/install-translator $(LLVM) build/spirv
	$(GO) test ./...
	@$(MAKE) test-editors

# ENGINES and CONFORMANCE narrow a run: make conformance ENGINES=jit CONFORMANCE='-match ^api'
ENGINES := jit interp
conformance: packages
	@scripts/install-packages piglit
	@$(MAKE) all
	$(GO) run ./scripts/conformance -clinic ./bin/clinic $(CONFORMANCE) $(ENGINES)

conformance-sample:
	@$(MAKE) conformance CONFORMANCE='-every 11'

lint:
	golangci-lint run ./...
	$(GO) vet ./...
	@unformatted=$$(gofmt -l cmd internal scripts) && test -z "$$unformatted" || { echo "gofmt would change:" $$unformatted >&2; exit 1; }

clean:
	rm -rf bin lib build $(EXTENSION)/node_modules $(EXTENSION)/out

# These run the tests of packages, which read the checkout's libclc.
test-race fuzz random-kernels random-races: $(OUT)$(LIBCLC)

include loader.mk bench.mk fuzz.mk race.mk install.mk editors/editors.mk
