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

// A function is the code of one, with what the back end says of it.
type function struct {
	name       string
	statements []statement
	symbols    []string // the functions that it calls, and perhaps variables

	vectorRegisters, scalarRegisters uint64
	localBytes, privateBytes         uint64
	codeBytes                        uint64
	wavefronts                       uint64 // for each SIMD
}

// The lines of the three back ends' output.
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

// The configuration of an r600 kernel is pairs of a hardware register and its value.
const (
	r600Resources   = 166100 // SQ_PGM_RESOURCES_LS, whose low byte counts the registers
	r600LocalMemory = 166120 // SQ_LDS_ALLOC, in words
)

// A reader goes through assembly line by line.
type reader struct {
	files     map[string]string // by number
	shared    map[string]uint64 // the bytes of each kernel's local variables that PTX declares outside it
	functions []*function
	open      bool // the last function has not ended
	skipping  bool // the lines of a header
	midway    bool // through an instruction of PTX
	from      place
	words     []uint64 // since the last function's start or end
}

// readAssembly returns the functions that a back end's output defines.
func readAssembly(assembly string) []*function {
	r := reader{files: map[string]string{}, shared: map[string]uint64{}}
	for line := range strings.Lines(assembly) { // PTX names the files at its end
		if match := fileDirective.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			directory, _ := strconv.Unquote(match[2]) // it may be absent
			name, _ := strconv.Unquote(match[3])
			if r.files[match[1]] = filepath.Clean(name); !filepath.IsAbs(name) {
				r.files[match[1]] = filepath.Join(directory, name)
			}
		}
	}
	for line := range strings.Lines(assembly) {
		if line = strings.TrimSpace(line); r.open {
			r.inside(r.functions[len(r.functions)-1], line)
		} else {
			r.between(line)
		}
	}
	return r.functions
}

func number(digits string) uint64 {
	n, _ := strconv.ParseUint(digits, 10, 64) // too many give the largest
	return n
}

// ptxBytes takes a match of ptxMemory.
func ptxBytes(match []string) uint64 { return number(match[2]) / 8 * max(number(match[4]), 1) }

func (r *reader) between(line string) {
	if match := amdFunction.FindStringSubmatch(line); match != nil {
		r.begin(match[1])
	} else if match := ptxFunction.FindStringSubmatch(line); match != nil {
		r.begin(match[1])
		r.skipping = true
	} else if match := ptxMemory.FindStringSubmatch(line); match != nil && match[1] == "shared" {
		owner, _, _ := strings.Cut(match[3], "_$_")
		r.shared[owner] += ptxBytes(match)
	} else if match := r600Word.FindStringSubmatch(line); match != nil {
		r.words = append(r.words, number(match[1]))
	} else if match := amdFigure.FindStringSubmatch(line); match != nil && len(r.functions) > 0 {
		f := r.functions[len(r.functions)-1]
		if figure := map[string]*uint64{
			"NumVgprs": &f.vectorRegisters, "NumSgprs": &f.scalarRegisters, "LDSByteSize": &f.localBytes,
			"ScratchSize": &f.privateBytes, "codeLenInByte": &f.codeBytes, "Occupancy": &f.wavefronts,
		}[match[1]]; figure != nil {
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
	r.functions, r.open, r.from, r.words = append(r.functions, f), true, place{}, nil
}

func (r *reader) inside(f *function, line string) {
	switch {
	case r.skipping && line == ";": // PTX has only declared the function
		r.functions, r.open, r.skipping = r.functions[:len(r.functions)-1], false, false
	case r.skipping || line == ".amd_kernel_code_t":
		r.skipping = line != "{" && line != ".end_amd_kernel_code_t"
	case functionEnd.MatchString(line):
		r.open = false
	case blockLabel.MatchString(line):
		if strings.Contains(line, " clause ") {
			r.from = place{} // the heading has the line of the function's end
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
	case r.midway && len(f.statements) > 0:
		f.statements[len(f.statements)-1].text += " " + tidy(line)
	case strings.ContainsAny(line[:1], "-0123456789"):
		f.statements = append(f.statements, statement{text: tidy(line), kind: other})
	default:
		f.statements = append(f.statements, statement{text: tidy(line), from: r.from})
	}
	if match := amdSymbol.FindStringSubmatch(line); match != nil {
		f.symbols = append(f.symbols, match[1])
	} else if match := ptxCallee.FindStringSubmatch(line); match != nil && r.midway && !ptxArgument.MatchString(line) {
		f.symbols = append(f.symbols, match[1])
	}
	r.midway = (r.midway || strings.HasPrefix(line, "call")) && !strings.HasSuffix(line, ";")
}

var trailingComment = regexp.MustCompile(`\s+(;|//).*`)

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

// reach returns the functions that f needs, f first, and the names of those that nothing defines.
func (f *function) reach(all []*function, isVariable func(string) bool) (needed []*function, missing []string) {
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
