package cpython

// A layout has the offsets of the fields that lead from a thread to its frames, in one minor version of CPython on a
// 64-bit machine. The comments name the fields as CPython's headers do.
type layout struct {
	// toFrame lists the pointers to follow from a PyThreadState to its innermost frame.
	toFrame []uintptr

	// These are fields of a frame.
	caller      uintptr // f_back, or previous
	code        uintptr // f_code, or f_executable
	instruction uintptr // f_lasti, prev_instr or instr_ptr
	counts      counting

	// These are fields of objects. A build without the GIL has longer headers, which shift them.
	file, name uintptr // co_filename and co_name of a code object
	firstLine  uintptr // co_firstlineno
	codeSize   uintptr // of a code object, without its instructions
	characters uintptr // of a str that is all ASCII, which follow its PyASCIIObject
}

// A counting is the way in which a frame says which instruction it is running.
type counting int

const (
	inBytes       counting = iota // an int that counts bytes
	inCodeUnits                   // an int that counts units of two bytes
	pointerInCode                 // a pointer to behind the fixed part of the code object
	pointerByAPI                  // a pointer that CPython has a function to interpret
)

// Fields that all versions have in one place.
const (
	typeField     = 8  // ob_type of any object
	lengthField   = 16 // length of a str
	baseSizeField = 32 // tp_basicsize of a type

	freeThreadedShift = 16 // how much longer an object's header is in a build without the GIL
)

// layouts is indexed by the minor version of CPython 3.
var layouts = map[int]layout{
	9: {
		toFrame: []uintptr{24}, caller: 24, code: 32, instruction: 104, counts: inBytes,
		file: 104, name: 112, firstLine: 40, codeSize: 176, characters: 48,
	},
	10: {
		toFrame: []uintptr{24}, caller: 24, code: 32, instruction: 96, counts: inCodeUnits,
		file: 104, name: 112, firstLine: 40, codeSize: 176, characters: 48,
	},
	11: {
		toFrame: []uintptr{56, 8}, caller: 48, code: 32, instruction: 56, counts: pointerInCode,
		file: 112, name: 120, firstLine: 72, codeSize: 184, characters: 48,
	},
	12: sinceVersion12(192, 56, 0),
	13: sinceVersion12(200, 72),
	14: sinceVersion12(208, 72),
	15: sinceVersion12(208, 72),
}

func sinceVersion12(codeSize uintptr, toFrame ...uintptr) layout {
	return layout{
		toFrame: toFrame, caller: 8, code: 0, instruction: 56, counts: pointerByAPI,
		file: 112, name: 120, firstLine: 68, codeSize: codeSize, characters: 40,
	}
}
