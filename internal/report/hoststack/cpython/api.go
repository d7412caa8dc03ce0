package cpython

/*
#include <stdint.h>

// These are CPython's own declarations, with plain pointers. They are weak, so each is NULL in a process without
// CPython, or with a version that lacks it. None of the functions needs the GIL: they only read.
#define WEAK __attribute__((weak))
extern WEAK char PyCode_Type[], PyType_Type[], PyUnicode_Type[];
WEAK const char *Py_GetVersion(void);
WEAK int Py_IsInitialized(void);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK int PyCode_Addr2Line(void *code, int offset);
WEAK int PyCode_Addr2Location(void *code, int offset, int *line, int *column, int *end_line, int *end_column);
WEAK int PyUnstable_InterpreterFrame_GetLasti(void *frame);
WEAK intptr_t PyUnicode_GetLength(void *string);
WEAK uint32_t PyUnicode_ReadChar(void *string, intptr_t index);

struct symbols { uintptr_t code_type, type_type, string_type, function; };

static struct symbols find_symbols(void) {
	return (struct symbols){
		(uintptr_t)PyCode_Type, (uintptr_t)PyType_Type, (uintptr_t)PyUnicode_Type, (uintptr_t)PyCode_Addr2Line,
	};
}

static const char *version(void) { return Py_GetVersion && PyCode_Addr2Line ? Py_GetVersion() : ""; }

// While the interpreter shuts down, it frees the states of threads that may still be running.
static uintptr_t thread_state(void) { return Py_IsInitialized() ? (uintptr_t)PyGILState_GetThisThreadState() : 0; }

struct position { int line, column; };

static struct position position_at(uintptr_t code, int offset) {
	struct position start = {.column = -1}, end;
	if (PyCode_Addr2Location)
		PyCode_Addr2Location((void *)code, offset, &start.line, &start.column, &end.line, &end.column);
	else
		start.line = PyCode_Addr2Line((void *)code, offset);
	return start;
}

static int last_instruction(uintptr_t frame) { return PyUnstable_InterpreterFrame_GetLasti((void *)frame); }
static intptr_t string_length(uintptr_t string) { return PyUnicode_GetLength((void *)string); }
static uint32_t string_character(uintptr_t string, intptr_t i) { return PyUnicode_ReadChar((void *)string, i); }
*/
import "C"

import "unicode/utf8"

// symbols has the addresses of the types code, type and str, and of one function of the interpreter.
type symbols struct{ codeType, typeType, stringType, function uintptr }

func findSymbols() symbols {
	found := C.find_symbols()
	return symbols{
		codeType:   uintptr(found.code_type),
		typeType:   uintptr(found.type_type),
		stringType: uintptr(found.string_type),
		function:   uintptr(found.function),
	}
}

// version returns a text that starts like "3.11.2", or nothing in a process without CPython.
func version() string { return C.GoString(C.version()) }

// threadState returns the calling thread's PyThreadState, or 0 if it has none.
func threadState() uintptr { return uintptr(C.thread_state()) }

// positionAt returns the place of the instruction at an offset in bytes. Both numbers count from 1, and are 0 if
// unknown.
func positionAt(code uintptr, offset int) (line, column int) {
	position := C.position_at(C.uintptr_t(code), C.int(offset))
	return max(int(position.line), 0), int(position.column) + 1
}

// lastInstruction returns the offset in bytes of the instruction that a frame is running. It needs CPython 3.12.
func lastInstruction(frame uintptr) int { return int(C.last_instruction(C.uintptr_t(frame))) }

// stringAt copies a str.
func stringAt(object uintptr) string {
	// In a file's name, a byte that is not valid UTF-8 is kept as one of these characters (PEP 383).
	const firstEscape, lastEscape = 0xdc80, 0xdcff
	var text []byte
	for i := range C.string_length(C.uintptr_t(object)) {
		character := rune(C.string_character(C.uintptr_t(object), i))
		if firstEscape <= character && character <= lastEscape {
			text = append(text, byte(character))
		} else {
			text = utf8.AppendRune(text, character)
		}
	}
	return string(text)
}
