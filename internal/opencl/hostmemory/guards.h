// What the C and the Go side of this package share.

#define OFFERED __attribute__((weak))
#include "preload/preload.h"

enum { CLINIC_GUARDS = 64, CLINIC_STACK_COPY = 16 << 10 };
enum clinic_act { CLINIC_READ, CLINIC_WRITE, CLINIC_FREE };

// An incident is something that the host has done between its calls, with the state of its thread at that moment.
struct clinic_incident {
    enum clinic_act act;
    uintptr_t address, size;
    uintptr_t pc; // just past the start of the instruction, like a return address
    uintptr_t stack_pointer, frame_pointer;
    size_t stack_size;
    unsigned char stack[CLINIC_STACK_COPY]; // from the stack pointer upwards
};

extern uint32_t clinic_incident_count; // how many are waiting to be taken

bool clinic_start_guarding(void);
bool clinic_take_incident(struct clinic_incident *incident);
// clinic_guard protects whole pages, which no other guard may have. It returns the guard's number, or -1.
int clinic_guard(uintptr_t start, uintptr_t end, bool readable);
void clinic_lift_guard(int number);

bool clinic_host_bypasses_libc(void);
