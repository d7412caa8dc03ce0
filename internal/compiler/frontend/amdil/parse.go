// Package amdil translates AMD IL, the text of an il_cs_2_0 compute kernel, into the IR. docs/amd.md says which
// part of the language it accepts.
//
// The parser carries out the declarations, and collects the other instructions into routines. The translator then
// emits each instruction through a table of opcodes, on the model of the GPU in package amd.
package amdil

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

var start = regexp.MustCompile(`^(?:[\s\pZ]|;.*\n)*(?i:il_[a-z]s_\d|mdef\()`)

// Is reports whether a text starts as a program in IL does.
func Is(text string) bool { return start.MatchString(text) }

// Import translates a program. The error belongs in the build log.
func Import(code []byte) (module *ir.Module, err error) {
	defer fault.Refused(&err)
	p := parse(amd.Read(code))
	return amd.Translate(p.Program, func(m *amd.Machine) { (&translator{Machine: m, program: p}).kernel() })
}

// A program is a parsed text. Its operands stay text until they are translated.
type program struct {
	*amd.Program
	main              *routine
	functions, macros map[string]*routine // by number
	// entry is the kernel's function if main does not call it and leaves that to the runtime. Otherwise it is nil.
	entry *routine

	arrays map[string]*amd.Declaration
	shares map[amd.Share]string    // the ids of LDS and GDS
	uavs   map[string]*instruction // their declarations, by id

	open      *routine // the routine that the parser is in, or nil
	versioned bool     // the parser has seen il_cs_2_0
	ended     bool     // the parser has seen end
}

// A routine is the main program, a function or a macro.
type routine struct {
	name     string
	body     []*instruction
	literals map[string][amd.Lanes]uint32 // functions share those of main
	outputs  int                          // of a macro
	inputs   int
}

// An instruction is a line. Its mnemonic is the opcode's name and then the options, each after an underscore.
type instruction struct {
	*opcode
	pos      ir.Pos
	name     string
	options  map[string]string // with "" for one without a value
	operands []string
	comment  string
}

// An opcode says how to handle an instruction. It has either declare or emit.
type opcode struct {
	arity   int    // the number of operands, or anyArity
	accepts string // the names of the options, with spaces between
	// declare runs in the parser, for a declaration or a line that starts or ends a routine.
	declare func(*program, *instruction)
	// emit runs in the translator, each time that the instruction's routine is expanded.
	emit func(*translator, *instruction)
}

const (
	anyArity = -1
	// maxLine is far above what compilers write, and bounds the nesting of operands.
	maxLine = 1000
)

func (in *instruction) has(option string) bool {
	_, has := in.options[option]
	return has
}

// choice returns what a table has for the value of an option.
func choice[T any](in *instruction, option string, table map[string]T) T {
	chosen, known := table[in.options[option]]
	if !known {
		amd.Refuse(&in.pos, "'%s' does not take %s for its option _%s", in.name, amd.Quote(in.options[option]), option)
	}
	return chosen
}

func parse(text *amd.Program) *program {
	p := &program{
		Program: text, main: &routine{name: "main", literals: map[string][amd.Lanes]uint32{}},
		functions: map[string]*routine{}, macros: map[string]*routine{},
		arrays: map[string]*amd.Declaration{}, shares: map[amd.Share]string{}, uavs: map[string]*instruction{},
	}
	last := p.Signature.Pos
	for _, line := range p.Lines {
		in := parseInstruction(line)
		last = &in.pos
		switch {
		case p.ended:
			amd.Refuse(last, "'%s' comes after the end of the program", in.name)
		case in.declare != nil:
			in.declare(p, in)
		case p.open == nil:
			amd.Refuse(last, "'%s' is neither in the main program nor in a function", in.name)
		default:
			p.open.body = append(p.open.body, in)
		}
	}
	if !p.ended || !p.versioned {
		amd.Refuse(last, "a program starts with 'il_cs_2_0' and finishes with 'end'; this one may be cut short")
	}
	p.findKernel()
	return p
}

// findKernel decides which function is the kernel, which gives the kernel its name. That is the one that main
// calls. AMD's compiler may leave the call to the runtime, and then the metadata or the functions' names decide.
func (p *program) findKernel() {
	calls := false
	for _, in := range p.main.body {
		calls = calls || strings.HasPrefix(in.name, "call")
		if in.name == "call" && p.adopt(in.operands[0]) {
			return
		}
	}
	number := p.Function()
	if calls {
		return
	}
	var kernels []string
	for candidate, r := range p.functions {
		if name, isKernel := amd.KernelName(r.name); isKernel && name == p.Signature.Name {
			number = cmp.Or(number, candidate)
		} else if isKernel {
			kernels = append(kernels, candidate)
		}
	}
	if number == "" && len(kernels) > 1 {
		amd.Refuse(p.Signature.Pos, "the program has %d kernels, and nothing says which to run", len(kernels))
	}
	number = cmp.Or(append([]string{number}, kernels...)...)
	p.adopt(number)
	p.entry = p.functions[number]
}

// adopt makes a function the kernel, if its metadata or its name say that it is one.
func (p *program) adopt(number string) bool {
	if p.functions[number] == nil {
		return false
	}
	name, isKernel := amd.KernelName(p.functions[number].name)
	if isKernel {
		p.Signature.Name = name
	}
	return p.Choose(number) || isKernel
}

var mnemonicPart = regexp.MustCompile(`^_?([a-z0-9]+)(?:\(([^()]*)\))?`)

// parseInstruction parses a line. Underscores occur both within an opcode's name and before each option, so the
// name is the longest run of the mnemonic's first parts that is in the table.
func parseInstruction(line amd.Line) *instruction {
	in := &instruction{pos: line.Pos, comment: line.Comment, options: map[string]string{}}
	if len(line.Text) > maxLine {
		amd.Refuse(&in.pos, "the instruction is longer than %d bytes", maxLine)
	}
	text := strings.Join(strings.Fields(strings.ToLower(line.Text)), " ")
	var names, values []string
	rest := text
	for part := mnemonicPart.FindStringSubmatch(rest); part != nil; part = mnemonicPart.FindStringSubmatch(rest) {
		names = append(names, part[1])
		values = append(values, strings.TrimSpace(part[2]))
		rest = rest[len(part[0]):]
	}
	for n := len(names); n > 0 && in.opcode == nil; n-- {
		in.name = strings.Join(names[:n], "_")
		in.opcode = opcodes[in.name]
		if in.opcode == nil {
			continue
		}
		for i := n; i < len(names); i++ {
			in.options[names[i]] = values[i]
			if !slices.Contains(strings.Fields(in.accepts), names[i]) {
				mnemonic := text[:len(text)-len(rest)]
				amd.Refuse(&in.pos, "unknown opcode %s: '%s' has no option _%s", amd.Quote(mnemonic), in.name, names[i])
			}
		}
		if values[n-1] != "" { // as in mcall(5)
			in.options[""] = values[n-1]
		}
	}
	if in.opcode == nil {
		amd.Refuse(&in.pos, "unknown opcode %s", amd.Quote(strings.Fields(line.Text)[0]))
	}
	in.operands = amd.SplitOperands(rest)
	if in.arity != anyArity && len(in.operands) != in.arity {
		amd.Refuse(&in.pos, "'%s' takes %d operands, and has %d", in.name, in.arity, len(in.operands))
	}
	return in
}

// opcodes has every opcode by its name.
var opcodes = merge(declarations, controlOpcodes, arithmeticOpcodes(), memoryOpcodes())

func merge(tables ...map[string]*opcode) map[string]*opcode {
	all := map[string]*opcode{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}
