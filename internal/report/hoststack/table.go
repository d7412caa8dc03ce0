package hoststack

import (
	"sort"

	"clinic/internal/sys/native"
)

// This file finds a function's entry in the unwind table of a loaded module. The format is that of the sections
// .eh_frame and .eh_frame_hdr in the Linux Standard Base's core specification, under "Exception Frames".

// A description says how to unwind one function. It is a frame description entry (FDE) together with its
// common information entry (CIE).
type description struct {
	start, size                  uintptr // of the function's code
	codeAlignment, dataAlignment uintptr
	returnRegister               uintptr
	initial, instructions        cursor // of the CIE and of the FDE

	pointerEncoding byte
	augmented       bool // the entries have augmentation data
	signalFrame     bool // the caller was interrupted, and has made no call
}

// The encodings of pointers (DW_EH_PE_*). The low four bits give the form, and the next three what it is relative to.
const (
	formMask, baseMask = 0x0f, 0x70

	formWord, formULEB, formUnsigned2, formUnsigned4, formUnsigned8 = 0x00, 0x01, 0x02, 0x03, 0x04
	formSLEB, formSigned2, formSigned4, formSigned8                 = 0x09, 0x0a, 0x0b, 0x0c

	baseNone, baseHere, baseHeader = 0x00, 0x10, 0x30
)

func (c *cursor) pointer(encoding byte) (value uintptr) {
	switch encoding & baseMask {
	case baseNone:
	case baseHere:
		value = c.at
	default:
		c.failed = true
	}
	switch encoding & formMask {
	case formWord, formUnsigned8, formSigned8:
		return value + c.fixed(8)
	case formUnsigned2:
		return value + c.fixed(2)
	case formUnsigned4:
		return value + c.fixed(4)
	case formSigned2:
		return value + c.fixedSigned(2)
	case formSigned4:
		return value + c.fixedSigned(4)
	case formULEB:
		return value + c.uleb()
	case formSLEB:
		return value + c.sleb()
	}
	c.failed = true
	return 0
}

func (m *memory) cursorAt(address uintptr) cursor {
	return cursor{memory: m, at: address, end: ^uintptr(0)}
}

// describe finds the description of the function that holds an instruction. Code from a JIT has none.
func describe(pc uintptr) (d description, ok bool) {
	table, found := native.FindUnwindTable(pc)
	if !found {
		return d, false
	}
	header := table.Header
	m := &memory{start: table.Start, end: table.End}
	c := m.cursorAt(header)
	version := c.byte()
	sectionEncoding := c.byte()
	countEncoding := c.byte()
	rowEncoding := c.byte()
	section := c.pointer(sectionEncoding)
	if c.failed || version != 1 {
		return d, false
	}
	count := int32(c.pointer(countEncoding))
	if c.failed || rowEncoding != baseHeader|formSigned4 {
		return m.scan(section, pc)
	}

	// The rows are sorted. Each has the address of a function and that of its entry.
	field := func(row, column int) uintptr {
		field := m.cursorAt(c.at + uintptr(8*row+4*column))
		return header + field.fixedSigned(4)
	}
	after := sort.Search(int(count), func(row int) bool { return field(row, 0) > pc })
	if after == 0 {
		return d, false
	}
	ok = d.readFDE(m.entryAt(field(after-1, 1)))
	return d, ok && pc-d.start < d.size
}

// scan goes through all the entries of .eh_frame. A linker leaves out the sorted rows if one entry is malformed.
func (m *memory) scan(section, pc uintptr) (description, bool) {
	for entry := m.entryAt(section); entry.more(); entry = m.entryAt(entry.end) {
		var d description
		if d.readFDE(entry) && pc-d.start < d.size {
			return d, true
		}
	}
	return description{}, false
}

// entryAt returns the contents of an FDE or a CIE.
func (m *memory) entryAt(address uintptr) cursor {
	const longest = 1 << 20 // bytes, which bounds the time that a corrupt length can take
	c := m.cursorAt(address)
	length := c.fixed(4)
	return c.block(min(length, longest))
}

func (d *description) readFDE(c cursor) bool {
	here := c.at
	distance := c.fixed(4) // back to its CIE; 0 if this is one itself
	if distance == 0 || !d.readCIE(c.memory.entryAt(here-distance)) {
		return false
	}
	d.start = c.pointer(d.pointerEncoding)
	d.size = c.pointer(d.pointerEncoding & formMask)
	if d.augmented {
		c.block(c.uleb())
	}
	d.instructions = c
	return !c.failed
}

func (d *description) readCIE(c cursor) bool {
	if id := c.fixed(4); id != 0 {
		return false
	}
	version := c.byte()
	var augmentation []byte
	for letter := c.byte(); letter != 0; letter = c.byte() {
		augmentation = append(augmentation, letter)
	}
	d.codeAlignment = c.uleb()
	d.dataAlignment = c.sleb()
	if version == 1 {
		d.returnRegister = c.fixed(1)
	} else {
		d.returnRegister = c.uleb()
	}
	d.augmented = len(augmentation) > 0
	if d.augmented && (augmentation[0] != 'z' || !d.readAugmentation(augmentation[1:], c.block(c.uleb()))) {
		return false
	}
	d.initial = c
	return !c.failed
}

func (d *description) readAugmentation(letters []byte, data cursor) bool {
	for _, letter := range letters {
		switch letter {
		case 'R':
			d.pointerEncoding = data.byte()
		case 'S':
			d.signalFrame = true
		case 'L': // the encoding of the pointer to the exception handlers
			data.byte()
		case 'P': // the personality routine
			data.pointer(data.byte() & formMask)
		}
	}
	return !data.failed
}
