package hoststack

import (
	"debug/dwarf"
	"debug/elf"
	"path/filepath"
	"slices"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/core/finding"
)

// A module is what an executable or a library says about its code. Any part may be missing.
type module struct {
	segments []elf.ProgHeader
	symbols  []elf.Symbol
	debug    *dwarf.Data
	units    map[dwarf.Offset]*unit // those that have been read
	known    map[uint64]finding.Stack
}

func openModule(path string) *module {
	m := &module{units: map[dwarf.Offset]*unit{}, known: map[uint64]finding.Stack{}}
	file, err := elf.Open(path)
	if err != nil {
		return m
	}
	defer func() { _ = file.Close() }()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD {
			m.segments = append(m.segments, segment.ProgHeader)
		}
	}
	if m.symbols, err = file.Symbols(); err != nil {
		m.symbols, _ = file.DynamicSymbols()
	}
	m.debug, _ = file.DWARF()
	return m
}

// frames returns the frames of the instruction at an offset in the file: several if calls were inlined.
func (m *module) frames(offset uint64) finding.Stack {
	if m.known[offset] == nil {
		pc := m.address(offset)
		stack := m.sourceFrames(pc)
		if len(stack) == 0 {
			stack = finding.Stack{{}}
		}
		// A symbol's name has the class and the namespace, which the debug entry's lacks.
		if name := m.symbol(pc); name != "" {
			stack[len(stack)-1].Function = name
		}
		m.known[offset] = stack
	}
	return m.known[offset]
}

func (m *module) address(offset uint64) uint64 {
	for _, segment := range m.segments {
		if offset-segment.Off < segment.Filesz {
			return offset - segment.Off + segment.Vaddr
		}
	}
	return 0
}

func (m *module) symbol(pc uint64) string {
	for _, symbol := range m.symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && pc-symbol.Value < symbol.Size {
			return demangle.Filter(symbol.Name, demangle.NoParams, demangle.NoTemplateParams, demangle.NoClones)
		}
	}
	return ""
}

func (m *module) sourceFrames(pc uint64) (stack finding.Stack) {
	if m.debug == nil {
		return nil
	}
	u := m.unitAt(pc)
	if u == nil {
		return nil
	}
	frame, found := u.lineAt(pc)
	if !found {
		return nil
	}
	for _, function := range slices.Backward(m.functionsAt(u, pc)) {
		frame.Function = m.name(function)
		stack = append(stack, frame)
		if function.Tag != dwarf.TagInlinedSubroutine {
			return stack
		}
		frame = finding.Frame{Line: number(function, dwarf.AttrCallLine), Column: number(function, dwarf.AttrCallColumn)}
		if file := number(function, dwarf.AttrCallFile); file < len(u.files) {
			frame.File = filePath(u.directory, u.files[file])
		}
	}
	return append(stack, frame)
}

// name finds a function's name. The entry of an inlined call has none and refers to the function's definition,
// which may in turn refer to a declaration.
func (m *module) name(entry *dwarf.Entry) string {
	entries := m.debug.Reader()
	for hops := 0; entry != nil && hops < 4; hops++ {
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			return name
		}
		origin, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			origin, _ = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		entries.Seek(origin)
		entry, _ = entries.Next()
	}
	return ""
}

func number(entry *dwarf.Entry, attribute dwarf.Attr) int {
	value, _ := entry.Val(attribute).(int64)
	return int(max(value, 0))
}

func filePath(directory string, file *dwarf.LineFile) string {
	switch {
	case file == nil:
		return ""
	case filepath.IsAbs(file.Name):
		return file.Name
	}
	return filepath.Join(directory, file.Name)
}
