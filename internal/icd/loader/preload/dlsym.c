// The library that the launcher preloads. It is for the ICD loaders that clinic's own libOpenCL cannot replace: one that
// a program opens by its path, finds by its RPATH, or has linked in statically. Such a loader may be pointed at other
// drivers. But it must ask dlsym for a driver's functions, so this library replaces dlsym, and answers with clinic's.
//
// It exports nothing else. A preloaded symbol takes the place of every library's own symbol of that name, and programs
// give OpenCL's names to their own pointers, wrappers and mocks. For the same reason it changes only what dlsym finds
// in a driver. A driver is a library that has clIcdGetPlatformIDsKHR, which the extension cl_khr_icd requires.

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GET_PLATFORMS "clIcdGetPlatformIDsKHR"
#define GET_ADDRESS "clGetExtensionFunctionAddress"

typedef void *lookup(void *handle, const char *name);
typedef void *address_getter(const char *name);

// real_dlsym returns the C library's dlsym. Its symbol version is GLIBC_2.34, or in an older library the first version
// that glibc had on the processor.
static lookup *real_dlsym(void) {
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static lookup *_Atomic real;
    for (size_t i = 0; !real && i < sizeof versions / sizeof *versions; i++)
        real = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    return real;
}

// library_function is dlsym for a name that the library might have given to a variable. It then returns NULL.
static void *library_function(void *handle, const char *name) {
    void *found = real_dlsym()(handle, name);
    Dl_info info;
    ElfW(Sym) *symbol = NULL;
    if (found)
        dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? NULL : found;
}

// own_function returns clinic's function of that name from its libOpenCL, which lies beside this library, or NULL.
static void *own_function(const char *name) {
    Dl_info self;
    dladdr(own_function, &self);
    char own[PATH_MAX], path[PATH_MAX];
    snprintf(own, sizeof own, "%s", self.dli_fname);
    snprintf(path, sizeof path, "%s/libOpenCL.so.1", dirname(own));
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return NULL;
    address_getter *get_address = real_dlsym()(library, GET_ADDRESS);
    void *function = get_address(name);
    return function ? function : real_dlsym()(library, name);
}

// A candidate is a library that has clGetExtensionFunctionAddress, as one loader sees it. Many drivers offer
// clIcdGetPlatformIDsKHR only through that function, but loaders and mocks have the function too. To call it here would
// disturb those. So dlsym returns a wrapper, and a candidate becomes a driver when the loader's own question shows it.
//
// A loader must see clinic's platform once. So its first driver offers that platform, and the others offer none.
struct candidate {
    address_getter *_Atomic get_address; // the library's own; it is set last
    void *loader;                        // the base address of the module that called dlsym
    _Atomic enum { UNKNOWN, FIRST_DRIVER, FURTHER_DRIVER } role;
};

// C has no closures, so each candidate needs a wrapper of its own.
#define EIGHT(X, high) X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
#define EACH_CANDIDATE(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) // octal numbers
enum { MAX_CANDIDATES = 32 };

static struct candidate candidates[MAX_CANDIDATES];

static struct candidate *find_candidate(address_getter *get_address, void *loader) {
    for (struct candidate *c = candidates; c < candidates + MAX_CANDIDATES; c++)
        if (c->get_address == get_address && c->loader == loader)
            return c;
    return NULL;
}

// add_candidate returns NULL if there is no room.
static struct candidate *add_candidate(address_getter *get_address, void *loader) {
    static atomic_size_t count;
    size_t index = count++;
    if (index >= MAX_CANDIDATES)
        return NULL;
    candidates[index].loader = loader;
    candidates[index].get_address = get_address;
    return &candidates[index];
}

static void mark_as_driver(struct candidate *driver) {
    if (driver->role != UNKNOWN)
        return;
    bool first = true;
    for (struct candidate *c = candidates; c < candidates + MAX_CANDIDATES; c++)
        if (c->role == FIRST_DRIVER && c->loader == driver->loader)
            first = false;
    driver->role = first ? FIRST_DRIVER : FURTHER_DRIVER;
}

static cl_int no_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (count)
        *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

// replacement returns what takes the place of a driver's function.
static void *replacement(struct candidate *driver, const char *name) {
    if (driver->role == FURTHER_DRIVER && strcmp(name, GET_PLATFORMS) == 0)
        return no_platforms;
    return own_function(name);
}

static void *wrapped_get_address(struct candidate *c, const char *name) {
    if (c->role == UNKNOWN) {
        void *found = c->get_address(name);
        if (!found || !name || strcmp(name, GET_PLATFORMS) != 0)
            return found;
        mark_as_driver(c);
    }
    return name ? replacement(c, name) : NULL;
}

#define DEFINE_WRAPPER(n)                                                                                              \
    static void *wrapper_##n(const char *name) { return wrapped_get_address(&candidates[n], name); }
#define LIST_WRAPPER(n) wrapper_##n,
EACH_CANDIDATE(DEFINE_WRAPPER)
static address_getter *const wrappers[MAX_CANDIDATES] = {EACH_CANDIDATE(LIST_WRAPPER)};

// A process that was given LD_PRELOAD without CLINIC_RUN is left to its drivers. clinic would report to nobody there,
// whereas the launcher notices a driver and fails the run.
static bool started_in_run;

static bool is_in_run(void) {
    const char *run = getenv("CLINIC_RUN");
    return started_in_run || (run && *run);
}

__attribute__((constructor)) static void remember_run(void) { started_in_run = is_in_run(); }

// redirect returns what takes the place of a library's symbol, or NULL if the symbol stays.
static void *redirect(void *handle, const char *name, void *caller) {
    address_getter *get_address = library_function(handle, GET_ADDRESS);
    if (!get_address || !is_in_run())
        return NULL;
    Dl_info loader = {0};
    dladdr(caller, &loader);
    bool is_driver = library_function(handle, GET_PLATFORMS);
    bool wants_getter = strcmp(name, GET_ADDRESS) == 0;
    struct candidate *c = find_candidate(get_address, loader.dli_fbase);
    if (!c && (is_driver || wants_getter))
        c = add_candidate(get_address, loader.dli_fbase);
    if (!c)
        return NULL;
    if (is_driver)
        mark_as_driver(c);
    if (wants_getter)
        return wrappers[c - candidates];
    return c->role == UNKNOWN ? NULL : replacement(c, name);
}

__attribute__((noinline)) static void *look_up_opencl(void *handle, const char *name, void *caller) {
    void *redirected = redirect(handle, name, caller);
    void *found = real_dlsym()(handle, name); // it comes last, so that dlerror describes this lookup
    return found && redirected ? redirected : found;
}

// may_be_opencl calls no function, because a sanitizer uses dlsym before the functions that it intercepts can work.
static bool may_be_opencl(const char *name) {
    return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

void *dlsym(void *handle, const char *name) {
    lookup *real = real_dlsym();
    // These two handles depend on who calls, which the C library tells from the return address.
    // So this must be a tail call.
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT || !may_be_opencl(name))
        return real(handle, name);
    return look_up_opencl(handle, name, __builtin_return_address(0));
}
