// Unwinds the host's stack, as backtrace() does, and also finds where each return address is stored.

#include "icd.h"

#include <unwind.h>

struct walk {
    struct clinic_call *call;
    uintptr_t floor; // the lowest word of the frame that holds the next return address
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    struct walk *walk = argument;
    struct clinic_call *call = walk->call;
    uintptr_t address = _Unwind_GetIP(context);
    uintptr_t top = _Unwind_GetCFA(context); // the end of the frame that returns to the address
    if (address == 0 || call->frame_count == CLINIC_MAX_FRAMES)
        return _URC_END_OF_STACK;
    if (top <= (uintptr_t)call && call->frame_count == 0)
        return _URC_NO_REASON; // a frame that is gone by the time that Go looks

    // x86-64 has it in the frame's last word. Elsewhere it is among the saved registers.
    enum { REACH = 64 * sizeof(uintptr_t) };
    uintptr_t slot = 0;
    for (uintptr_t at = top - sizeof at; !slot && at >= walk->floor && top - at <= REACH; at -= sizeof at)
        if (*(uintptr_t *)at == address)
            slot = at;
    call->frames[call->frame_count++] = (struct clinic_frame){address, slot};
    walk->floor = top;
    return _URC_NO_REASON;
}

void clinic_unwind(struct clinic_call *call) {
    struct walk walk = {call, (uintptr_t)(call + 1)};
    call->frame_count = 0;
    _Unwind_Backtrace(visit, &walk);
}
