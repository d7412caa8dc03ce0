// Loads the layers that OPENCL_LAYERS names, as an ICD loader does for the extension cl_loader_layers.
//
// A layer gets the dispatch table of whatever lies below it, and returns a table of the functions that it intercepts.
// The first layer of the list lies directly above the driver, and the program calls the last.

#define _GNU_SOURCE
#include "../icd.h"
#include "loader.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define ONLY_NAMED_SLOTS
#define VERSION(name)
#define STATUS(name, ...) [offsetof(cl_icd_dispatch, name) / sizeof(void *)] = #name,
#define OBJECT STATUS
#define POINTER STATUS
#define NOTHING STATUS
#define NO_ARGUMENTS STATUS

enum { SLOTS = sizeof(cl_icd_dispatch) / sizeof(void *) };

static const char *const slot_names[SLOTS] = {
#include "../entries.h"
};

struct layer {
    union clinic_table table; // with the functions of the layers below it in the slots that it leaves empty
    void *library;            // NULL for the driver, which is at the bottom
    struct layer *below;
};

static struct layer driver, *top = &driver;

static bool is_loaded(void *library) {
    for (struct layer *layer = top; layer; layer = layer->below)
        if (layer->library == library)
            return true;
    return false;
}

// add_layer passes over a library that is no layer, or that refuses to start, as other loaders do.
static void add_layer(const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library || is_loaded(library))
        return;
    pfn_clGetLayerInfo get_info = dlsym(library, "clGetLayerInfo");
    pfn_clInitLayer initialise = dlsym(library, "clInitLayer");
    cl_layer_api_version version = 0;
    if (!get_info || !initialise || get_info(CL_LAYER_API_VERSION, sizeof version, &version, NULL) != CL_SUCCESS ||
        version != CL_LAYER_API_VERSION_100)
        return;
    cl_uint count = 0;
    const cl_icd_dispatch *intercepted = NULL;
    if (initialise(SLOTS, &top->table.named, &count, &intercepted) != CL_SUCCESS || !intercepted)
        return;

    struct layer *layer = malloc(sizeof *layer);
    if (!layer)
        return;
    *layer = (struct layer){top->table, library, top};
    void *const *functions = (void *const *)intercepted;
    for (cl_uint slot = 0; slot < count && slot < SLOTS; slot++)
        if (functions[slot])
            layer->table.slots[slot] = functions[slot];
    top = layer;
}

// A layer may call this library's functions while it starts. Those calls go straight to the driver.
static _Thread_local bool loading;

static void load_layers(void) {
    for (int slot = 0; slot < SLOTS; slot++)
        if (slot_names[slot])
            driver.table.slots[slot] = driver_function(slot_names[slot]);
    loading = true;
    char *list = strdup(getenv("OPENCL_LAYERS"));
    for (char *rest = list; rest;) {
        const char *path = strsep(&rest, ":");
        if (*path)
            add_layer(path);
    }
    free(list);
    loading = false;
}

void *layered_function(const char *name) {
    void *function = driver_function(name);
    // Another loader, which has this library as a driver, asks for clGetExtensionFunctionAddress alone.
    // It loads the layers itself, and a layer cannot be started twice.
    if (!function || loading || !getenv("OPENCL_LAYERS") || strcmp(name, "clGetExtensionFunctionAddress") == 0)
        return function;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_layers);
    for (int slot = 0; slot < SLOTS; slot++)
        if (slot_names[slot] && strcmp(slot_names[slot], name) == 0)
            return top->table.slots[slot];
    return function;
}
