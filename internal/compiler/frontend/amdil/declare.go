package amdil

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"clinic/internal/compiler/frontend/amd"
)

const (
	maxGroupSize = 1024
	maxArraySize = 1 << 14  // registers
	maxShareSize = 64 << 10 // bytes
	uavOptions   = "id type fmtx fmty fmtz fmtw stride length access"
)

var declarations = map[string]*opcode{
	"il_cs_2_0": {declare: (*program).start},
	"endmain":   {declare: (*program).close},
	"func":      {arity: 1, declare: (*program).function},
	"endfunc":   {declare: (*program).close},
	"mdef":      {accepts: "out in outline", declare: (*program).macro},
	"mend":      {declare: (*program).close},
	"end":       {declare: func(p *program, _ *instruction) { p.ended = true }},

	"dcl_literal":            {arity: 1 + amd.Lanes, declare: (*program).literal},
	"dcl_cb":                 {arity: 1, declare: (*program).constantBuffer},
	"dcl_indexed_temp_array": {arity: 1, declare: (*program).array},
	"dcl_lds":                {arity: 1, accepts: "id", declare: (*program).lds},
	"dcl_gds":                {arity: 1, accepts: "id", declare: (*program).gds},
	"dcl_raw_uav":            {accepts: "id", declare: (*program).uav},
	"dcl_arena_uav":          {accepts: "id", declare: (*program).uav},
	"dcl_typeless_uav":       {accepts: uavOptions, declare: (*program).uav},
	"dcl_uav":                {accepts: uavOptions, declare: (*program).uav},
	// Only sampling uses a resource, and that is refused.
	"dcl_resource": {accepts: uavOptions + " unnorm", declare: func(*program, *instruction) {}},

	"dcl_num_thread_per_group": {arity: anyArity, declare: (*program).groupSize},
	"dcl_max_thread_per_group": {arity: 1, declare: func(p *program, in *instruction) {
		p.Signature.MaxGroupSize = amd.Number(&in.pos, in.operands[0], maxGroupSize)
	}},
}

func (p *program) start(in *instruction) {
	if p.versioned {
		amd.Refuse(&in.pos, "a second program starts here")
	}
	p.open = p.main
	p.versioned = true
	p.Signature.Pos = &in.pos
}

func (p *program) close(*instruction) { p.open = nil }

// function starts a function. Its name is the first word of the line's comment, where AMD's compiler puts it.
func (p *program) function(in *instruction) {
	number := in.operands[0]
	name, _, _ := strings.Cut(strings.Join(strings.Fields(strings.ReplaceAll(in.comment, ";", " ")), " "), " ")
	p.define(in, p.functions, number, &routine{name: cmp.Or(name, "func"+number), literals: p.main.literals})
}

func (p *program) macro(in *instruction) {
	const maxOperands = 64
	count := func(option string) int {
		return int(amd.Number(&in.pos, cmp.Or(in.options[option], "0"), maxOperands))
	}
	number := in.options[""]
	p.define(in, p.macros, number, &routine{
		name: "macro" + number, literals: map[string][amd.Lanes]uint32{}, outputs: count("out"), inputs: count("in"),
	})
}

func (p *program) define(in *instruction, table map[string]*routine, number string, r *routine) {
	amd.Number(&in.pos, number, math.MaxUint32) // refuses anything but a number
	if table[number] != nil {
		amd.Refuse(&in.pos, "'%s %s' is defined twice", in.name, number)
	}
	table[number] = r
	p.open = r
}

func (p *program) literal(in *instruction) {
	var words [amd.Lanes]uint32
	for lane, text := range in.operands[1:] {
		words[lane] = literalWord(in, text)
	}
	literals, name := cmp.Or(p.open, p.main).literals, in.operands[0]
	if old, declared := literals[name]; declared && old != words {
		amd.Refuse(&in.pos, "the literal %s already has other values", amd.Quote(name))
	}
	literals[name] = words
}

// literalWord returns the bits of a decimal or hexadecimal integer, or of a float.
func literalWord(in *instruction, text string) uint32 {
	base, digits := 10, text
	if strings.Contains(text, "0x") {
		base = 16
		digits = strings.Replace(text, "0x", "", 1)
	}
	if n, err := strconv.ParseInt(digits, base, 64); err == nil && math.MinInt32 <= n && n <= math.MaxUint32 {
		return uint32(n)
	}
	x, err := strconv.ParseFloat(strings.TrimSuffix(text, "f"), 32)
	if err != nil || !strings.ContainsAny(text, ".e") {
		amd.Refuse(&in.pos, "%s is no integer or float of 32 bits", amd.Quote(text))
	}
	return math.Float32bits(float32(x))
}

var sizedName = regexp.MustCompile(`^([a-z]+)(\d+) ?\[(.*)\]$`)

// sized reads an operand such as cb1[4].
func sized(in *instruction, kind string, limit uint64) (number string, size *amd.Declaration) {
	parts := sizedName.FindStringSubmatch(in.operands[0])
	if parts == nil || parts[1] != kind {
		amd.Refuse(&in.pos, "'%s' takes an operand such as %s1[4]", in.name, kind)
	}
	return parts[2], &amd.Declaration{Size: amd.Number(&in.pos, parts[3], limit), Pos: &in.pos}
}

// larger returns the larger of two declarations, for memory that several functions declare. old may be nil.
func larger(old, declared *amd.Declaration) *amd.Declaration {
	if old != nil && old.Size >= declared.Size {
		return old
	}
	return declared
}

func (p *program) constantBuffer(in *instruction) {
	number, declared := sized(in, "cb", amd.MaxConstants)
	buffer := int(amd.Number(&in.pos, number, amd.MaxConstantBuffer))
	p.Constants[buffer] = larger(p.Constants[buffer], declared)
}

func (p *program) array(in *instruction) {
	number, declared := sized(in, "x", maxArraySize)
	p.arrays["x"+number] = larger(p.arrays["x"+number], declared)
}

func (p *program) lds(in *instruction) { p.share(in, amd.LDS, &p.LDS) }
func (p *program) gds(in *instruction) { p.share(in, amd.GDS, &p.GDS) }

func (p *program) share(in *instruction, share amd.Share, size **amd.Declaration) {
	if id, declared := p.shares[share]; declared && id != in.options["id"] {
		amd.Refuse(&in.pos, "'%s' with more than one id is not supported", in.name)
	}
	p.shares[share] = in.options["id"]
	*size = larger(*size, &amd.Declaration{Size: amd.Number(&in.pos, in.operands[0], maxShareSize), Pos: &in.pos})
}

func (p *program) uav(in *instruction) { p.uavs[in.options["id"]] = in }

func (p *program) groupSize(in *instruction) {
	if len(in.operands) < 1 || len(in.operands) > len(p.Signature.RequiredGroupSize) {
		amd.Refuse(&in.pos, "'%s' takes one to three sizes", in.name)
	}
	p.Signature.RequiredGroupSize = [3]uint64{1, 1, 1}
	for i, size := range in.operands {
		p.Signature.RequiredGroupSize[i] = max(amd.Number(&in.pos, size, maxGroupSize), 1)
	}
}
