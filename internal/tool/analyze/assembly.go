package analyze

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A place is a line of source. It is zero for code that has none.
type place struct {
	file string
	line int
}

// A statement is a line of assembly.
type statement struct {
	text string
	from place
	kind statementKind
}

type statementKind uint8

const (
	instruction statementKind = iota
	label                     // also the heading of a clause
	other                     // a declaration or a literal
)

// A function is the assembly of one function, with the figures that the back end gives for it.
type function struct {
	name       string
	statements []statement
	symbols    []string // the functions that it calls, and perhaps variables

	vectorRegisters, scalarRegisters uint64
	localBytes, privateBytes         uint64
	codeBytes                        uint64
	wavefronts                       uint64 // for each SIMD
}

// These match the lines that matter in the output of the three back ends.
var (
	fileDirective = regexp.MustCompile(`^\.file\s+(\d+)\s+(?:("(?:[^"\\]|\\.)*")\s+)?("(?:[^"\\]|\\.)*")`)
	lineDirective = regexp.MustCompile(`^\.loc\s+(\d+)\s+(\d+)`)
	blockLabel    = regexp.MustCompile(`^(\.L|\$L__)?BB\d+_\d+:|^\w+ clause starting at \d+:`)
	functionEnd   = regexp.MustCompile(`^(\.L|\$L__)func_end\d+:`)

	amdFunction = regexp.MustCompile(`^(\S+):\s+; @`)
	amdFigure   = regexp.MustCompile(`^; (\w+)(?::| =) (\d+)`)
	amdSymbol   = regexp.MustCompile(`([\w.$]+)@\w+32@lo`)
	r600Word    = regexp.MustCompile(`^\.long\s+(\d+)$`)

	ptxFunction = regexp.MustCompile(`^(?:\.visible |\.weak )?\.(?:entry|func)\s+(?:\(.*?\)\s*)?([\w$]+)\(`)
	ptxMemory   = regexp.MustCompile(`^\.(shared|local) .*\.[a-z](\d+)\s+([\w$]+)(?:\[(\d+)\])?;`)
	ptxArgument = regexp.MustCompile(`^param\d+,$`)
	ptxCallee   = regexp.MustCompile(`^([\w$]+),$`)
)

// An r600 kernel is preceded by its configuration, as pairs of words: a hardware register and its value.
const (
	r600Resources   = 166100 // SQ_PGM_RESOURCES_LS, whose low byte counts the registers
	r600LocalMemory = 166120 // SQ_LDS_ALLOC, in words
)

// A reader goes through assembly line by line.
type reader struct {
	files      map[string]string // by number
	shared     map[string]uint64 // the bytes of each kernel's local variables that PTX declares outside it
	functions  []*function
	inFunction bool     // whether the reader is inside the last of the functions
	inHeader   bool     // whether it is inside that function's header
	inCall     bool     // whether it is inside a call of PTX, which spans several lines
	from       place    // the source of the next instruction
	words      []uint64 // the configuration of the next r600 kernel
}

// readAssembly returns the functions that a back end's output defines.
func readAssembly(assembly string) []*function {
	r := reader{files: map[string]string{}, shared: map[string]uint64{}}
	for line := range strings.Lines(assembly) { // PTX names the files at its end
		if match := fileDirective.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			directory, _ := strconv.Unquote(match[2]) // it may be absent
			name, _ := strconv.Unquote(match[3])
			if filepath.IsAbs(name) {
				directory = ""
			}
			r.files[match[1]] = filepath.Join(directory, name)
		}
	}
	for line := range strings.Lines(assembly) {
		line = strings.TrimSpace(line)
		if r.inFunction {
			r.inside(r.functions[len(r.functions)-1], line)
		} else {
			r.between(line)
		}
	}
	return r.functions
}

func number(digits string) uint64 {
	n, _ := strconv.ParseUint(digits, 10, 64) // a number that is too large gives the largest, and no digits give 0
	return n
}

// ptxBytes returns the size of the variable in a match of ptxMemory.
func ptxBytes(match []string) uint64 { return number(match[2]) / 8 * max(number(match[4]), 1) }

// between reads a line that is outside any function.
func (r *reader) between(line string) {
	if match := amdFunction.FindStringSubmatch(line); match != nil {
		r.begin(match[1])
	} else if match := ptxFunction.FindStringSubmatch(line); match != nil {
		r.begin(match[1])
		r.inHeader = true
	} else if match := ptxMemory.FindStringSubmatch(line); match != nil && match[1] == "shared" {
		owner, _, _ := strings.Cut(match[3], "_$_")
		r.shared[owner] += ptxBytes(match)
	} else if match := r600Word.FindStringSubmatch(line); match != nil {
		r.words = append(r.words, number(match[1]))
	} else if match := amdFigure.FindStringSubmatch(line); match != nil && len(r.functions) > 0 {
		f := r.functions[len(r.functions)-1]
		figures := map[string]*uint64{
			"NumVgprs": &f.vectorRegisters, "NumSgprs": &f.scalarRegisters, "LDSByteSize": &f.localBytes,
			"ScratchSize": &f.privateBytes, "codeLenInByte": &f.codeBytes, "Occupancy": &f.wavefronts,
		}
		if figure := figures[match[1]]; figure != nil {
			*figure = number(match[2])
		}
	}
}

func (r *reader) begin(name string) {
	f := &function{name: strings.Trim(name, `"`), localBytes: r.shared[name]}
	for pair := range slices.Chunk(r.words, 2) {
		switch {
		case len(pair) < 2:
		case pair[0] == r600Resources:
			f.vectorRegisters = pair[1] & 0xff
		case pair[0] == r600LocalMemory:
			f.localBytes = 4 * pair[1]
		}
	}
	r.functions = append(r.functions, f)
	r.inFunction = true
	r.from = place{}
	r.words = nil
}

// inside reads a line of the function f.
func (r *reader) inside(f *function, line string) {
	switch {
	case r.inHeader && line == ";": // PTX has only declared the function
		r.functions = r.functions[:len(r.functions)-1]
		r.inFunction = false
		r.inHeader = false
	case r.inHeader || line == ".amd_kernel_code_t":
		r.inHeader = line != "{" && line != ".end_amd_kernel_code_t"
	case functionEnd.MatchString(line):
		r.inFunction = false
	case blockLabel.MatchString(line):
		if strings.Contains(line, " clause ") {
			r.from = place{} // LLVM gives the heading of a clause the line on which the function ends
		}
		f.statements = append(f.statements, statement{text: blockLabel.FindString(line), kind: label})
	case strings.HasPrefix(line, "."):
		r.directive(f, line)
	case line != "" && !strings.ContainsAny(line[:1], ";/{}") && !strings.HasSuffix(line, ":"):
		r.code(f, line)
	}
}

func (r *reader) directive(f *function, line string) {
	if match := lineDirective.FindStringSubmatch(line); match != nil {
		r.from = place{r.files[match[1]], int(min(number(match[2]), 1<<31-1))}
	} else if match := ptxMemory.FindStringSubmatch(line); match != nil {
		if bytes := ptxBytes(match); match[1] == "shared" {
			f.localBytes += bytes
		} else {
			f.privateBytes += bytes
		}
		f.statements = append(f.statements, statement{text: tidy(line), kind: other})
	}
}

func (r *reader) code(f *function, line string) {
	switch {
	case r.inCall && len(f.statements) > 0:
		f.statements[len(f.statements)-1].text += " " + tidy(line)
	case strings.ContainsAny(line[:1], "-0123456789"):
		f.statements = append(f.statements, statement{text: tidy(line), kind: other})
	default:
		f.statements = append(f.statements, statement{text: tidy(line), from: r.from})
	}
	if match := amdSymbol.FindStringSubmatch(line); match != nil {
		f.symbols = append(f.symbols, match[1])
	} else if match := ptxCallee.FindStringSubmatch(line); match != nil && r.inCall && !ptxArgument.MatchString(line) {
		f.symbols = append(f.symbols, match[1])
	}
	r.inCall = (r.inCall || strings.HasPrefix(line, "call")) && !strings.HasSuffix(line, ";")
}

var trailingComment = regexp.MustCompile(`\s+(;|//).*`)

// tidy removes a line's comment, and reduces its white space to single spaces.
func tidy(line string) string {
	return strings.Join(strings.Fields(trailingComment.ReplaceAllString(line, "")), " ")
}

func (f *function) instructions() (n int) {
	for _, s := range f.statements {
		if s.kind == instruction {
			n++
		}
	}
	return n
}

// callees returns f and all the functions that it calls, directly or not. It also returns the names of the called
// functions that are not defined.
func (f *function) callees(all []*function, isVariable func(string) bool) (needed []*function, missing []string) {
	needed = []*function{f}
	for next := 0; next < len(needed); next++ {
		for _, name := range needed[next].symbols {
			switch i := slices.IndexFunc(all, func(g *function) bool { return g.name == name }); {
			case i >= 0 && !slices.Contains(needed, all[i]):
				needed = append(needed, all[i])
			case i < 0 && !isVariable(name) && !slices.Contains(missing, name):
				missing = append(missing, name)
			}
		}
	}
	return needed, missing
}
