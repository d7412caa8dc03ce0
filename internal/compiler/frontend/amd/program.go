package amd

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
)

// The sizes of an Evergreen GPU's shares, in bytes.
const (
	LDSSize = 32 << 10
	GDSSize = 64 << 10
)

// A Program is the text of a kernel, with what its declarations, its metadata and a launch file say about it.
type Program struct {
	Signature ir.Signature
	Lines     []Line // those that have more than a comment
	// LDS and GDS are the bytes that the program has of each. Nil says that it declares none.
	LDS, GDS *Declaration
	// Constants has the slots that are declared of each constant buffer.
	Constants map[int]*Declaration

	launch  FileSettings
	kernels []*metadata
	chosen  *metadata // nil without metadata
}

// A Line is an instruction or a declaration.
type Line struct {
	ir.Pos
	Text, Comment string
}

// A Declaration is the size that a line gives to some memory.
type Declaration struct {
	Size uint64
	Pos  *ir.Pos // may be nil
}

// FileSettings hold what a launch file says about a program, which the program's own text may leave open.
type FileSettings struct {
	File      string     `json:"file"`
	Kernel    string     `json:"kernel"`
	Arguments []Argument `json:"arguments"`
	// LocalMemory is what the device has left after the local arguments.
	LocalMemory uint64 `json:"local_memory"`
}

// An Argument is what a launch file says about one argument.
type Argument struct {
	// Kind is empty for some bytes that may be either a value or a buffer.
	Kind string `json:"kind,omitempty"`
	Type string `json:"type"`
	Size uint64 `json:"size"`
}

// The kinds of argument.
const (
	BufferArgument = "buffer"
	LocalArgument  = "local"
)

// launchMark starts the comment that holds the FileSettings. Captures store it, so it must stay readable.
const launchMark = "clinic-launch-1:"

// WithLaunch returns the program's text with the FileSettings appended as a comment, where Read finds it.
func WithLaunch(text string, launch FileSettings) []byte {
	encoded, _ := json.Marshal(launch) // strings and numbers cannot fail
	return []byte(text + "\n;" + launchMark + string(encoded) + "\n")
}

// Read splits a program into lines, and takes the metadata from its comments.
func Read(code []byte) *Program {
	p := &Program{Constants: map[int]*Declaration{}, launch: FileSettings{LocalMemory: LDSSize}}
	text := strings.TrimRight(source.Decode(code), "\x00")
	if at := strings.LastIndex(text, "\n;"+launchMark); at >= 0 {
		if err := json.Unmarshal([]byte(text[at+len("\n;"+launchMark):]), &p.launch); err != nil {
			Refuse(nil, "the description of the launch is damaged: %v", err)
		}
		text = text[:at]
	}
	pos := ir.Pos{File: cmp.Or(p.launch.File, finding.ProgramFile)}
	p.Signature.Name = cmp.Or(p.launch.Kernel, "main")
	p.Signature.Pos = &ir.Pos{File: pos.File, Line: 1, Column: 1}
	var open *metadata
	for whole := range strings.Lines(text) {
		before, comment, _ := strings.Cut(whole, ";")
		line := Line{Text: strings.TrimSpace(before), Comment: strings.TrimSpace(comment)}
		pos.Line++
		pos.Column = strings.Index(before, line.Text) + 1
		line.Pos = pos
		if line.Text != "" {
			p.Lines = append(p.Lines, line)
		} else {
			open = p.readMetadata(open, &line)
		}
	}
	if len(p.kernels) == 1 {
		p.Choose(p.kernels[0].function)
	}
	return p
}

// DeviceLDS returns the bytes of LDS that a program has if it declares no size.
func (p *Program) DeviceLDS() uint64 { return p.launch.LocalMemory }

// Number reads a whole number in decimal that is at most a limit.
func Number(at *ir.Pos, text string, limit uint64) uint64 {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
	if err != nil || n > limit {
		Refuse(at, "expected a number up to %d, and found %s", limit, Quote(text))
	}
	return n
}

// SplitOperands cuts a text at the commas that are in no brackets.
func SplitOperands(text string) (operands []string) {
	for comma := IndexOutsideBrackets(text, ","); comma >= 0; comma = IndexOutsideBrackets(text, ",") {
		operands = append(operands, strings.TrimSpace(text[:comma]))
		text = text[comma+1:]
	}
	if last := strings.TrimSpace(text); last != "" || operands != nil {
		operands = append(operands, last)
	}
	return operands
}

// IndexOutsideBrackets is strings.IndexAny for the characters that are in no round or square brackets.
func IndexOutsideBrackets(text, characters string) int {
	depth := 0
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth == 0 && strings.ContainsRune(characters, r):
			return i
		}
	}
	return -1
}
