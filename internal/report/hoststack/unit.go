package hoststack

import (
	"debug/dwarf"

	"clinic/internal/core/finding"
)

// A unit is what the debug information says of the code of one compilation unit. Decoding that is slow, and the frames
// of a program's calls tend to lie in a few large units, so each is decoded once.
type unit struct {
	directory string
	files     []*dwarf.LineFile
	lines     []lineRange
	functions []functionRange // each before the calls that are inlined in it
}

// A codeRange is the addresses from its first up to its second.
type codeRange [2]uint64

func (r codeRange) holds(pc uint64) bool { return r[0] <= pc && pc < r[1] }

type lineRange struct {
	codeRange
	file         *dwarf.LineFile
	line, column int32
}

// A functionRange is a piece of a function or of an inlined call.
type functionRange struct {
	codeRange
	entry dwarf.Offset
}

// unitAt returns the unit that holds an address, or nil.
func (m *module) unitAt(pc uint64) *unit {
	entries := m.debug.Reader()
	head, err := entries.SeekPC(pc)
	if err != nil {
		return nil
	}
	if m.units[head.Offset] == nil {
		u := &unit{functions: m.readFunctions(entries)}
		u.directory, _ = head.Val(dwarf.AttrCompDir).(string)
		if lines, _ := m.debug.LineReader(head); lines != nil {
			u.lines = readLines(lines)
			u.files = lines.Files()
		}
		m.units[head.Offset] = u
	}
	return m.units[head.Offset]
}

// readLines reads the whole table. LineReader.SeekPC would assume that sequences
// are sorted, and they are not when an optimiser gives main a section of its own.
func readLines(table *dwarf.LineReader) (lines []lineRange) {
	row, next := dwarf.LineEntry{EndSequence: true}, dwarf.LineEntry{}
	for table.Next(&next) == nil {
		if !row.EndSequence && row.Address < next.Address {
			code := codeRange{row.Address, next.Address}
			lines = append(lines, lineRange{code, row.File, int32(row.Line), int32(row.Column)})
		}
		row = next
	}
	return lines
}

// readFunctions reads up to the end of the current unit.
func (m *module) readFunctions(entries *dwarf.Reader) (functions []functionRange) {
	for {
		entry, err := entries.Next()
		if err != nil || entry == nil || entry.Tag == dwarf.TagCompileUnit {
			return functions
		}
		if entry.Tag != dwarf.TagSubprogram && entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := m.debug.Ranges(entry)
		for _, r := range ranges {
			functions = append(functions, functionRange{r, entry.Offset})
		}
	}
}

// lineAt returns the place in the source of an address, without its function.
func (u *unit) lineAt(pc uint64) (frame finding.Frame, found bool) {
	for _, r := range u.lines {
		if r.holds(pc) {
			return finding.Frame{File: filePath(u.directory, r.file), Line: int(r.line), Column: int(r.column)}, true
		}
	}
	return finding.Frame{}, false
}

// functionsAt returns the function of a unit that holds pc, and then the calls inlined there, outermost first.
func (m *module) functionsAt(u *unit, pc uint64) (functions []*dwarf.Entry) {
	entries := m.debug.Reader()
	for _, r := range u.functions {
		if !r.holds(pc) {
			continue
		}
		entries.Seek(r.entry)
		if entry, _ := entries.Next(); entry != nil {
			functions = append(functions, entry)
		}
	}
	return functions
}
