// Leads a process back into its run if it has lost the run's variables.
//
// A tool such as tox clears its children's environment, but passes LD_LIBRARY_PATH on. The launcher makes that path
// lead to this library through the run's directory, so the name by which the library was loaded identifies the run.

#define _GNU_SOURCE
#include "loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

// The variables and the file are options.RunVariable, options.Variable and launcher.optionsFile in Go.
void rejoin_run(void) {
    Dl_info self;
    dladdr(rejoin_run, &self);
    char own[PATH_MAX], path[PATH_MAX];
    snprintf(own, sizeof own, "%s", self.dli_fname);
    const char *run = dirname(dirname(own));
    snprintf(path, sizeof path, "%s/options", run);
    FILE *file = fopen(path, "re");
    if (!file)
        return; // the library was loaded straight from the installation

    const char *known = getenv("CLINIC_RUN");
    if (!known || !*known)
        setenv("CLINIC_RUN", run, 1);
    char *options = NULL;
    size_t capacity = 0;
    if (getdelim(&options, &capacity, '\0', file) > 0)
        setenv("CLINIC_OPTIONS", options, 0);
    free(options);
    fclose(file);
}
