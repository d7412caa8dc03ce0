// Loads libclinic.so, and tells the user and the run if that fails.

#define _GNU_SOURCE
#include "loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *lookup(const char *name);

// The variable and the file are options.RunVariable and report.uncheckedFile in Go.
static void report_failure(const char *cause) {
    char line[2 * PATH_MAX];
    snprintf(line, sizeof line, "%s could not load clinic: %s", program_invocation_short_name, cause);
    fprintf(stderr, "clinic: error: %s\n", line);

    const char *run = getenv("CLINIC_RUN");
    if (!run || !*run)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/unchecked", run);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file >= 0) {
        dprintf(file, "%s\n", line);
        close(file);
    }
}

// load opens the driver, which lies in the folder above this library's. If it fails, dlerror says why.
static lookup *load(void) {
    Dl_info self;
    dladdr(load, &self);
    char own[PATH_MAX], path[PATH_MAX];
    if (!realpath(self.dli_fname, own))
        snprintf(own, sizeof own, "%s", self.dli_fname);
    snprintf(path, sizeof path, "%s/libclinic.so", dirname(dirname(own)));
    void *driver = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    return driver ? dlsym(driver, "clinic_function") : NULL;
}

// Several threads may load at once, as dlopen gives them all the same library. A lock here could deadlock with
// the dynamic linker's, which is held while a library's constructor calls OpenCL.
void *driver_function(const char *name) {
    static lookup *_Atomic loaded;
    static atomic_bool failed;
    if (!loaded && !failed) {
        rejoin_run();
        lookup *found = load();
        if (found)
            loaded = found;
        else if (!atomic_exchange(&failed, true))
            report_failure(dlerror());
    }
    return loaded ? loaded(name) : NULL;
}
