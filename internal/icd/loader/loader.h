// What the files of clinic's own libOpenCL share.

#ifndef CLINIC_LOADER_H
#define CLINIC_LOADER_H

#pragma GCC visibility push(hidden)

// driver_function loads libclinic.so if need be, and returns one of its entry points. It returns NULL if it cannot.
void *driver_function(const char *name);

// own_function returns this library's function of that name, or NULL if OpenCL has none.
void *own_function(const char *name);

#pragma GCC visibility pop

#endif
