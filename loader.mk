# clinic's own libOpenCL, which the launcher offers in the place of the program's ICD loader, and the dlsym that it
# preloads for the programs that keep their own loader.
LOADER := $(OUT)lib/clinic-loader
LOADER_SOURCES := $(wildcard internal/icd/loader/*.* internal/icd/*.h)

all: $(LOADER)/libOpenCL.so.1 $(LOADER)/libOpenCL.so $(LOADER)/libclinic-dlsym.so

$(LOADER)/libOpenCL.so.1: $(LOADER_SOURCES)
	@mkdir -p $(@D)
	$(CC) -E -P -x c -o $@.map internal/icd/loader/versions.map
	$(CC) -O2 -Wall -Wno-deprecated-declarations -shared -fPIC -pthread -o $@ $(filter %.c,$^) \
		-Wl,-soname,$(@F),-Bsymbolic,-z,nodelete,--version-script,$@.map -ldl
	@rm $@.map

$(LOADER)/libOpenCL.so: | $(LOADER)/libOpenCL.so.1
	ln -sf libOpenCL.so.1 $@

# Its dlsym is right only as a tail call, which needs the optimiser.
$(LOADER)/libclinic-dlsym.so: internal/icd/loader/preload/dlsym.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -shared -fPIC -o $@ $< -ldl
