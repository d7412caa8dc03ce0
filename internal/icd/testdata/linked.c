// The driver that the loader opens for a host which has clinic linked into it.
#include <stdint.h>

uintptr_t clinic_extension_function(const char *name);

void *clGetExtensionFunctionAddress(const char *name) { return (void *)clinic_extension_function(name); }
