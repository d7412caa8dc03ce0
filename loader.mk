# clinic's own libOpenCL, which the launcher puts in the place of the program's ICD loader.
LOADER := $(OUT)lib/clinic-loader
LOADER_SOURCES := $(wildcard internal/icd/loader/* internal/icd/*.h)

all: $(LOADER)/libOpenCL.so.1 $(LOADER)/libOpenCL.so

# Its dlsym is right only as a tail call, which needs the optimiser.
$(LOADER)/libOpenCL.so.1: $(LOADER_SOURCES)
	@mkdir -p $(@D)
	$(CC) -E -P -x c -o $@.map internal/icd/loader/versions.map
	$(CC) -O2 -Wall -Wno-deprecated-declarations -shared -fPIC -o $@ $(filter %.c,$^) \
		-Wl,-soname,$(@F),-Bsymbolic,--version-script,$@.map -ldl
	@rm $@.map

$(LOADER)/libOpenCL.so: | $(LOADER)/libOpenCL.so.1
	ln -sf libOpenCL.so.1 $@
