// Package vliw translates listings of Evergreen and Cayman machine code, as AMD's Kernel Analyzer prints them, into
// the IR. docs/amd.md says which instructions it accepts.
//
// A listing is a sequence of control-flow instructions, some of which open a clause. An ALU clause holds bundles of
// up to five instructions, in the slots x, y, z, w and t, that run at the same time. A TEX or GDS clause holds
// fetches, which access memory. The GPU runs branches by masking lanes off, and keeps the masks on a stack.
package vliw

import (
	"math"
	"regexp"
	"strings"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

var (
	// start matches the first control-flow instruction of a listing.
	start = regexp.MustCompile(`(?m)^[ \t]*00[ \t]+[A-Z][A-Z0-9_]+\b`)
	// linePattern has a number, a slot, a predicate, and the rest. All but the last may be missing.
	linePattern = regexp.MustCompile(`^(?:(\d+) )?(?:([xyzwt]): ?(?:\((!?p)\) ?)?)?(.*)$`)
	namePattern = regexp.MustCompile(`^([A-Za-z0-9_]+)([*/][24])?:?`)
	// remark matches a comment that starts with // or #, which people add to listings by hand.
	remark      = regexp.MustCompile(`(?://|#).*`)
	flagPattern = regexp.MustCompile(`^(?:([A-Z][A-Z0-9_]*|[*/][24]|i\d+)?(?:\((.*)\))?)$`)
)

// Is reports whether a text looks like a listing.
func Is(text string) bool { return start.MatchString(text) }

// Import translates a listing. The error belongs in the build log.
func Import(code []byte) (module *ir.Module, err error) {
	defer fault.Refused(&err)
	p := amd.Read(code)
	p.Function() // picks the kernel, if metadata was pasted in
	p.LDS = &amd.Declaration{Size: p.DeviceLDS()}
	p.GDS = &amd.Declaration{Size: amd.GDSSize}
	for buffer := range amd.MaxConstantBuffer + 1 {
		p.Constants[buffer] = &amd.Declaration{Size: amd.MaxConstants}
	}
	flow := parse(p)
	return amd.Translate(p, func(m *amd.Machine) { (&translator{Machine: m}).kernel(flow) })
}

// An instruction is one line: a control-flow instruction, a slot of a bundle, or a fetch.
type instruction struct {
	pos       ir.Pos
	number    int // of the control-flow instruction, the bundle or the fetch
	name      string
	operands  []string
	flags     map[string]string // with "" for one without a value
	slot      int               // in a bundle
	predicate string            // "p", "!p" or ""
}

// A control is a control-flow instruction, with the clause that it opens.
type control struct {
	*instruction
	*controlOpcode
	bundles [][]*instruction // of an ALU clause
	fetches []*instruction   // of a TEX or GDS clause
}

const slotNames = "xyzwt"

func (in *instruction) has(flag string) bool {
	_, has := in.flags[flag]
	return has
}

// count returns the value of a flag, or 0.
func (in *instruction) count(flag string) int {
	if !in.has(flag) {
		return 0
	}
	return int(amd.Number(&in.pos, in.flags[flag], math.MaxInt32))
}

type parser struct {
	flow []*control
	line *amd.Line
}

func parse(program *amd.Program) []*control {
	p := &parser{line: &amd.Line{Pos: *program.Signature.Pos}}
	for _, line := range program.Lines {
		line.Function = program.Signature.Name
		line.Text = strings.Join(strings.Fields(remark.ReplaceAllString(line.Text, "")), " ")
		p.line = &line
		switch {
		case line.Text == "":
		case strings.HasPrefix(line.Text, "END_OF_PROGRAM"): // statistics follow
			return p.flow
		case len(p.flow) > 0 || Is(line.Text): // the lines before the first instruction are the compiler's settings
			p.parseLine()
		}
	}
	if len(p.flow) == 0 || p.last().name != "END" {
		p.refuse("the listing does not finish with END_OF_PROGRAM; it may be cut short")
	}
	return p.flow
}

func (p *parser) refuse(format string, args ...any) { amd.Refuse(&p.line.Pos, format, args...) }

func (p *parser) last() *control { return p.flow[len(p.flow)-1] }

func (p *parser) parseLine() {
	parts := linePattern.FindStringSubmatch(p.line.Text)
	number, slot, text := parts[1], parts[2], parts[4]
	if number == "" && slot == "" {
		p.continueFetch(text)
		return
	}
	name := namePattern.FindStringSubmatch(text)
	if name == nil {
		p.refuse("expected an instruction, and found %s", amd.Quote(text))
	}
	in := &instruction{pos: p.line.Pos, name: canonical(name[1]), flags: map[string]string{}, predicate: parts[3]}
	text = text[len(name[0]):]
	if name[2] != "" {
		in.flags[name[2]] = ""
	}
	if number != "" {
		in.number = int(amd.Number(&in.pos, number, math.MaxInt32))
	}
	switch {
	case slot != "" && aluOpcodes[in.name] != nil:
		in.slot = strings.Index(slotNames, slot)
		p.addToBundle(in, number != "", text)
	case slot == "" && fetchOpcodes[in.name] != nil:
		if len(p.flow) == 0 || p.last().clause != fetchOpcodes[in.name].clause {
			p.refuse("%s cannot stand in this clause", in.name)
		}
		p.parseOperands(in, text, fetchOpcodes[in.name].arity)
		p.last().fetches = append(p.last().fetches, in)
	case slot == "" && controlOpcodes[in.name] != nil:
		p.parseOperands(in, text, controlOpcodes[in.name].arity)
		p.flow = append(p.flow, &control{instruction: in, controlOpcode: controlOpcodes[in.name]})
	default:
		p.refuse("unknown opcode %s", amd.Quote(name[1]))
	}
}

// continueFetch parses a line without a number or a slot, which must hold further flags of the last fetch.
func (p *parser) continueFetch(text string) {
	word, _ := cutWord(text)
	isFlag := flagPattern.MatchString(word) && (strings.Contains(word, "(") || word == "CONST_BUF_NO_STRIDE")
	if fetches := p.last().fetches; len(fetches) > 0 && isFlag {
		p.parseFlags(fetches[len(fetches)-1], text)
	} else {
		p.refuse("expected a number or a slot before %s", amd.Quote(text))
	}
}

// addToBundle adds an instruction to the current bundle, or to a new one if opens is true. text has its operands.
func (p *parser) addToBundle(in *instruction, opens bool, text string) {
	c := p.last()
	if c.clause != aluClause || !opens && len(c.bundles) == 0 {
		p.refuse("%s must stand in a numbered bundle of an ALU clause", in.name)
	}
	if opens {
		c.bundles = append(c.bundles, nil)
	}
	bundle := &c.bundles[len(c.bundles)-1]
	for _, other := range *bundle {
		in.number = other.number
		if other.slot == in.slot {
			p.refuse("bundle %d already has slot %c", other.number, slotNames[in.slot])
		}
	}
	o := aluOpcodes[in.name]
	if word, rest := cutWord(text); o.Compute == nil && (word == "____" || word == "QA" || word == "QAB") {
		text = strings.TrimPrefix(rest, ",") // the opcode says where any results go
	}
	rest := p.parseOperands(in, text, o.arity)
	if strings.HasPrefix(rest, ",") {
		p.refuse("%s has more than its %d operands", in.name, o.arity)
	}
	*bundle = append(*bundle, in)
}

// cutWord cuts at a space or a comma that is in no brackets, or where an arrow starts.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := amd.IndexOutsideBrackets(text, " ,<"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

// parseOperands parses arity operands and the flags after them. It returns the text after the operands.
func (p *parser) parseOperands(in *instruction, text string, arity int) (rest string) {
	for i := range arity {
		var word string
		var separated bool
		text, separated = strings.CutPrefix(text, ",")
		if separated == (i > 0) {
			word, text = cutWord(text)
		}
		if word == "" {
			p.refuse("%s takes %d operands, and has %d", in.name, arity, i)
		}
		in.operands = append(in.operands, word)
	}
	p.parseFlags(in, text)
	return text
}

// unsupportedFlags lists the flags that change what an instruction does and are not implemented. Any other flag
// that the translator ignores is only a hint to the hardware.
var unsupportedFlags = []string{"BRSTCNT", "BURSTCNT", "CND", "ENDIAN_SWAP", "CONST_BUF_NO_STRIDE"}

// parseFlags parses the flags in text. It stops at the first word that is no flag, and takes the rest for an
// annotation.
func (p *parser) parseFlags(in *instruction, text string) {
	for {
		var word string
		word, text = cutWord(strings.TrimPrefix(text, ","))
		flag := flagPattern.FindStringSubmatch(word)
		if word == "" || flag == nil {
			break
		}
		in.flags[flag[1]] = flag[2]
	}
	for _, flag := range unsupportedFlags {
		if in.has(flag) {
			p.refuse("the flag %s is not supported", flag)
		}
	}
}

// spellings turn the names in AMD's manuals into those that the Kernel Analyzer prints.
var spellings = strings.NewReplacer(
	"PRED_SET", "PRED", "_IEEE", "_e", "_CLAMPED", "_sat", "RECIPSQRT", "RSQ", "RECIP", "RCP",
	"FLT16_TO_FLT32", "F16_TO_F32", "FLT_TO_INT", "F_TO_I", "FLT_TO_UINT", "F_TO_U",
	"UINT_TO_FLT", "U_TO_F", "INT_TO_FLT", "I_TO_F",
	"LSHL_INT", "LSHL", "LSHR_INT", "LSHR", "ASHR_INT", "ASHR",
	"LOOP_START_", "LOOP_", "LOOP_END", "ENDLOOP", "LOOP_BREAK", "BREAK", "LOOP_CONTINUE", "CONTINUE",
	// Neither the path to memory nor the family of GPUs changes what a store does.
	"_CACHELESS", "", "__NI", "", "_ATOMIC", "", "STORE_DWORD", "STORE_RAW",
)

func canonical(name string) string { return spellings.Replace(name) }
