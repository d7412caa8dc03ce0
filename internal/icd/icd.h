// What the C and the Go side of the boundary share.

#ifndef CLINIC_ICD_H
#define CLINIC_ICD_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *context_destructor)(cl_context, void *);
typedef void(CL_CALLBACK *event_callback)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *mem_callback)(cl_mem, void *);
typedef void(CL_CALLBACK *native_kernel)(void *);
typedef void(CL_CALLBACK *program_callback)(cl_program, void *);
typedef void(CL_CALLBACK *svm_callback)(cl_command_queue, cl_uint, void **, void *);

enum { CLINIC_MAX_ARGUMENTS = 14, CLINIC_SLOTS = 512 };

// The dispatch table has room for the functions of later versions of OpenCL.
union clinic_table {
    cl_icd_dispatch named;
    void *slots[CLINIC_SLOTS];
};

// A call is one call of an entry point. Everything in it is a number, as the host may pass
// anything for a pointer, and Go must never hold a wild one.
struct clinic_call {
    uint32_t entry; // the index for clinic_entry()
    cl_int status;
    uintptr_t result;
    uintptr_t errcode_ret; // where the host wants the status too, or 0
    uint64_t arguments[CLINIC_MAX_ARGUMENTS];
    uint32_t thread;     // see cl.Caller
    bool must_not_block; // the call comes from a callback that must return promptly
    uintptr_t test;      // the value of PYTEST_CURRENT_TEST in a host that runs Python, or 0

    // The registers of the entry point, from which the host's stack is unwound. See hoststack.Origin.
    uintptr_t pc, stack_pointer, frame_pointer, stack_end;
};

struct clinic_entry {
    const char *name;
    void *function;
    int argument_count; // without errcode_ret
    bool takes_object;  // as its first argument, and one other than a platform
};

// dispatch.c
extern union clinic_table clinic_dispatch;
const struct clinic_entry *clinic_entry(int index); // NULL past the last
void *clinic_function(const char *name);            // for clinic's own libOpenCL
uintptr_t clinic_extension_function(const char *name);

// process_linux.c
void clinic_enter(struct clinic_call *call);
void clinic_adapt_to_host(void);
void clinic_notify(uintptr_t callback, uintptr_t handle, uintptr_t user_data, bool may_block);
void clinic_notify_event(uintptr_t callback, uintptr_t event, cl_int status, uintptr_t user_data);
void clinic_notify_free(uintptr_t callback, uintptr_t queue, cl_uint count, void *pointers, uintptr_t user_data);
bool clinic_in_callback(void);
void clinic_finish_commands(void); // for the plugin of pytest
void clinic_watch_exit(void);
bool clinic_child_was_refused(void);
void clinic_print(const void *text, size_t size);

// signals_linux.c
void clinic_save_signals(void);  // before Go starts
void clinic_share_signals(void); // after that
void clinic_move_handlers(void);
void clinic_end_preemption(void);
void clinic_catch_interrupt(bool catching);
void clinic_await_interrupt(void);
void clinic_pass_interrupt(void);

#endif
