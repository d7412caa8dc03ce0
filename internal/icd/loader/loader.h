// What the files of clinic's own libOpenCL share.

#ifndef CLINIC_LOADER_H
#define CLINIC_LOADER_H

#pragma GCC visibility push(hidden)

// driver_function loads libclinic.so if need be, and returns one of its entry points. It returns NULL if it cannot.
void *driver_function(const char *name);

// layered_function is driver_function, but returns the function of the topmost layer that intercepts the entry point.
void *layered_function(const char *name);

// rejoin_run sets the variables of the run through whose directory this library was loaded, where they are missing.
void rejoin_run(void);

#pragma GCC visibility pop

#endif
