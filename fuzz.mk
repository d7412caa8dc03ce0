# Runs that look for new faults, and so are too long for 'make test'. docs/testing.md describes them.
.PHONY: fuzz random-kernels random-races

# FUZZ narrows a run to some packages: make fuzz FUZZ=./internal/tool/sim FUZZTIME=10m
FUZZ := ./...
FUZZTIME := 20s
fuzz:
	@set -e; for dir in $$($(GO) list -f '{{.Dir}}' $(FUZZ)); do \
		for target in $$(sed -sn 's/^func \(Fuzz[A-Za-z]*\)(.*/\1/p' $$dir/*_test.go 2>/dev/null); do \
			echo "$$target in $${dir#$(CURDIR)/}"; \
			$(GO) test $$dir -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x; \
		done; \
	done

# A program has 25 kernels, and is named by its seed. To go on with a run, give the seed at which it stopped.
SEED := 0
SEEDS := 480
DRIVER := /etc/OpenCL/vendors/pocl.icd
random-kernels:
	$(GO) test ./internal/exec/kernel/kerneltest/random -v -timeout 0 -run TestAgainstDriver \
		-random.kernels 25 -random.seed $(SEED) -random.programs $(SEEDS) -random.driver $(DRIVER)

# Here each kernel has a seed of its own.
KERNELS := 10000
random-races:
	$(GO) test ./internal/check/race/oracle -v -timeout 0 -run TestRandomKernels \
		-oracle.seed $(SEED) -oracle.kernels $(KERNELS)
