# The benchmark. PEER is the launcher of the platform to compare with, and BENCH has more flags:
#   make bench PEER='env OCL_ICD_VENDORS=intel.icd' PEER_NAME=Intel BENCH='--rounds 3 --plot ratios.svg'
.PHONY: bench build/bench

ifeq ($(PEER),)
PEER_NAME := PoCL
bench: peer := env OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
else
PEER_NAME := peer
bench: peer := $(PEER)
endif

build/bench:
	$(GO) build -buildvcs=false -o $@ ./cmd/bench

bench: packages
ifeq ($(PEER),)
	@echo "Comparing with the system's PoCL (pocl-opencl-icd). PEER='launcher' names another platform."
	@scripts/install-packages pocl-opencl-icd
endif
	@$(MAKE) all build/bench
	build/bench $(BENCH) '$(PEER_NAME)=$(peer)' \
		'no checks=bin/clinic run --checks none --' \
		'bounds=bin/clinic run --checks bounds --' \
		'all checks=bin/clinic run --'
