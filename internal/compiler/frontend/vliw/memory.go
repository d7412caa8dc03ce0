package vliw

import (
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
)

const wordSize = 4

// atomics has the operations that LDS, GDS and the UAVs all offer.
var atomics = map[string]amd.Atomic{
	"ADD": amd.AtomicOf(ir.AtomicAdd), "SUB": amd.AtomicOf(ir.AtomicSub), "RSUB": amd.ReverseSubtract,
	"AND": amd.AtomicOf(ir.AtomicAnd), "OR": amd.AtomicOf(ir.AtomicOr), "XOR": amd.AtomicOf(ir.AtomicXor),
	"MSKOR":   amd.MaskOr,
	"MIN_INT": amd.AtomicOf(ir.AtomicSMin), "MAX_INT": amd.AtomicOf(ir.AtomicSMax),
	"MIN_UINT": amd.AtomicOf(ir.AtomicUMin), "MAX_UINT": amd.AtomicOf(ir.AtomicUMax),
}

// A shareOpcode is an operation on LDS or GDS. Its first operand is an address.
type shareOpcode struct {
	operands, results int
	run               func(a shareAccess, x []*ir.Value) []*ir.Value
}

type shareAccess struct {
	*amd.Machine
	share amd.Share
	in    *instruction
}

func (a shareAccess) at(address *ir.Value) amd.Address { return a.Address(a.share, address, 1) }

// relative returns the second place of an instruction with an OFFSET, which counts words.
func (a shareAccess) relative(address *ir.Value) amd.Address {
	return a.Advance(a.at(address), wordSize*uint64(a.in.count("OFFSET")))
}

var shareOpcodes = func() map[string]*shareOpcode {
	word := amd.Scalar{Type: ir.I32}
	table := map[string]*shareOpcode{
		"WRITE_REL": {3, 0, func(a shareAccess, x []*ir.Value) []*ir.Value {
			a.StoreScalar(a.at(x[0]), ir.I32, x[1])
			a.StoreScalar(a.relative(x[0]), ir.I32, x[2])
			return nil
		}},
		"READ_REL_RET": {1, 2, func(a shareAccess, x []*ir.Value) []*ir.Value {
			return []*ir.Value{a.LoadScalar(a.at(x[0]), word), a.LoadScalar(a.relative(x[0]), word)}
		}},
		"READ2_RET": {2, 2, func(a shareAccess, x []*ir.Value) []*ir.Value {
			return []*ir.Value{a.LoadScalar(a.at(x[0]), word), a.LoadScalar(a.at(x[1]), word)}
		}},
	}
	for prefix, t := range map[string]ir.Type{"": ir.I32, "BYTE_": ir.I8, "SHORT_": ir.I16} {
		table[prefix+"WRITE"] = &shareOpcode{2, 0, func(a shareAccess, x []*ir.Value) []*ir.Value {
			a.StoreScalar(a.at(x[0]), t, x[1])
			return nil
		}}
	}
	for prefix, s := range map[string]amd.Scalar{
		"": word, "BYTE_": {Type: ir.I8, Signed: true}, "UBYTE_": {Type: ir.I8},
		"SHORT_": {Type: ir.I16, Signed: true}, "USHORT_": {Type: ir.I16},
	} {
		table[prefix+"READ_RET"] = &shareOpcode{1, 1, func(a shareAccess, x []*ir.Value) []*ir.Value {
			return []*ir.Value{a.LoadScalar(a.at(x[0]), s)}
		}}
	}
	atomic := func(name string, o amd.Atomic, results int) {
		table[name] = &shareOpcode{1 + o.Operands, results, func(a shareAccess, x []*ir.Value) []*ir.Value {
			return []*ir.Value{o.Apply(a.Machine, a.at(x[0]), x[1:]...)}[:results]
		}}
	}
	for results, suffix := range []string{"", "_RET"} {
		for name, o := range atomics {
			atomic(name+suffix, o, results)
		}
		atomic("INC"+suffix, amd.Increment, results)
		atomic("DEC"+suffix, amd.Decrement, results)
	}
	atomic("CMP_STORE", amd.CompareExchange, 0)
	atomic("CMP_XCHG_RET", amd.CompareExchange, 1)
	atomic("XCHG_RET", amd.AtomicOf(ir.AtomicExchange), 1)
	return table
}()

// A fetchOpcode stands in a TEX or a GDS clause.
type fetchOpcode struct {
	clause clauseKind
	arity  int
	emit   func(*translator, *instruction)
}

var fetchOpcodes = func() map[string]*fetchOpcode {
	table := map[string]*fetchOpcode{"VFETCH": {textureClause, 3, (*translator).fetch}}
	for name, o := range shareOpcodes {
		emit := func(t *translator, in *instruction) { t.accessGDS(in, o) }
		table["GDS_"+name] = &fetchOpcode{gdsClause, 1 + min(o.results, 1), emit}
	}
	return table
}()

func (t *translator) fetchClause(c *control) {
	for _, in := range c.fetches {
		t.At(in.pos)
		fetchOpcodes[in.name].emit(t, in)
	}
}

// A vector is a register with a selector for each of its first lanes: a lane, 0, 1, or _ for none.
type vector struct{ register, selectors string }

var vectorPattern = regexp.MustCompile(`^([RT]\d+)(?:\.([xyzw01_]{1,4}))?$`)

func (t *translator) vector(operand string) vector {
	match := vectorPattern.FindStringSubmatch(operand)
	if match == nil {
		t.Refuse("%s is not a register with selectors", amd.Quote(operand))
	}
	if match[2] == "" {
		return vector{match[1], amd.LaneNames}
	}
	return vector{match[1], match[2]}
}

// selected returns what a selector stands for: a lane, which from supplies, a constant, or nil for an underscore.
func (t *translator) selected(selector byte, from func(lane int) *ir.Value) *ir.Value {
	switch selector {
	case '_':
		return nil
	case '0', '1':
		return t.Selector(selector)
	}
	return from(strings.IndexByte(amd.LaneNames, selector))
}

// component reads a lane of a source.
func (t *translator) component(v vector, position int) (word *ir.Value) {
	if position < len(v.selectors) {
		word = t.selected(v.selectors[position], func(lane int) *ir.Value { return t.Read(v.register, lane) })
	}
	if word == nil {
		t.Refuse("%s.%s needs a selector in position %d", v.register, v.selectors, position+1)
	}
	return word
}

// scatter writes a destination, whose selectors pick from the results.
func (t *translator) scatter(v vector, results []*ir.Value) {
	for lane := range len(v.selectors) {
		word := t.selected(v.selectors[lane], func(from int) *ir.Value {
			if from >= len(results) {
				t.Refuse("%s.%s selects more than the %d words that the instruction gives",
					v.register, v.selectors, len(results))
			}
			return results[from]
		})
		if word != nil {
			t.Write(v.register, lane, word)
		}
	}
}

func (t *translator) accessGDS(in *instruction, o *shareOpcode) {
	source := t.vector(in.operands[len(in.operands)-1])
	x := make([]*ir.Value, o.operands)
	for i := range x {
		x[i] = t.component(source, i)
	}
	if results := o.run(shareAccess{t.Machine, amd.GDS, in}, x); len(results) > 0 {
		t.scatter(t.vector(in.operands[0]), results)
	}
}

// The numbers of the fetch resources, which a VFETCH names as fc128 and so on. Each is a view of a constant buffer
// or of the UAVs.
const (
	firstConstantView = 128
	firstUAVView      = firstConstantView + amd.MaxConstantBuffer + 1
	// An index into a view from this one on counts whole elements. For the earlier views it counts words.
	firstElementView = 173
)

var formatPattern = regexp.MustCompile(`^(8|16|32(?:_32){0,3})(?:_FLOAT)?$`)

// fetch emits a VFETCH, which reads from a constant buffer or a UAV.
func (t *translator) fetch(in *instruction) {
	view := amd.Number(t.Pos, strings.TrimPrefix(in.operands[2], "fc"), 255)
	if view < firstConstantView {
		t.Refuse("fc%d is no view of a UAV or of a constant buffer, and only those are supported", view)
	}
	if in.has("FETCH_TYPE") && in.flags["FETCH_TYPE"] != "NO_INDEX_OFFSET" {
		t.Refuse("only FETCH_TYPE(NO_INDEX_OFFSET) is supported")
	}
	to := t.vector(in.operands[0])
	index := t.component(t.vector(in.operands[1]), 0)
	if view < firstUAVView {
		t.fetchConstants(in, int(view-firstConstantView), to, index)
		return
	}
	address := func(stride int) amd.Address {
		return t.Advance(t.Address(amd.UAV, index, uint64(stride)), uint64(in.count("OFFSET")))
	}
	count := amd.Lanes
	stride := wordSize
	if in.has("FORMAT") {
		format := formatPattern.FindStringSubmatch(in.flags["FORMAT"])
		isInteger := !in.has("NUM_FORMAT") || in.flags["NUM_FORMAT"] == "INT"
		if format == nil || format[0] == "16_FLOAT" || !isInteger && format[1][0] != '3' {
			t.Refuse("the format %s is not supported", amd.Quote(in.flags["FORMAT"]))
		}
		if narrow, is := map[string]ir.Type{"8": ir.I8, "16": ir.I16}[format[1]]; is {
			scalar := amd.Scalar{Type: narrow, Signed: in.flags["FORMAT_COMP"] == "SIGNED"}
			t.scatter(to, []*ir.Value{t.LoadScalar(address(int(narrow.Size())), scalar)})
			return
		}
		count = strings.Count(format[1], "32")
		if view >= firstElementView {
			stride *= count
		}
	}
	var wanted [amd.Lanes]bool
	for lane := range count {
		wanted[lane] = strings.IndexByte(to.selectors, amd.LaneNames[lane]) >= 0
	}
	words := t.Load(address(stride), wanted)
	t.scatter(to, words[:count])
}

// fetchConstants reads a slot whose number is not known until the kernel runs.
func (t *translator) fetchConstants(in *instruction, buffer int, to vector, slot *ir.Value) {
	if in.count("OFFSET") != 0 || in.has("FORMAT") && !strings.HasPrefix(in.flags["FORMAT"], "32_32_32_32") {
		t.Refuse("from a constant buffer, only a whole slot can be fetched")
	}
	words := make([]*ir.Value, amd.Lanes)
	for lane := range words {
		if strings.IndexByte(to.selectors, amd.LaneNames[lane]) >= 0 {
			words[lane] = t.Constant(buffer, slot, lane)
		}
	}
	t.scatter(to, words)
}

var targetPattern = regexp.MustCompile(`^RAT\(\d+\)\[([RT]\d+)\](?:\.([x_][y_]?[z_]?[w_]?))?$`)

// A store is the operands of an instruction that writes to a UAV.
type store struct {
	index *ir.Value
	mask  string
	data  vector
}

func storeOpcodes() map[string]*controlOpcode {
	table := map[string]*controlOpcode{}
	add := func(name string, emit func(*translator, store)) {
		table["MEM_RAT_"+name] = &controlOpcode{arity: 2, emit: func(t *translator, c *control) {
			target := targetPattern.FindStringSubmatch(c.operands[0])
			if target == nil {
				t.Refuse("expected a place such as RAT(11)[R1].x___, and found %s", amd.Quote(c.operands[0]))
			}
			emit(t, store{t.Read(target[1], 0), target[2], t.vector(c.operands[1])})
		}}
	}
	add("STORE_RAW", func(t *translator, s store) {
		var words [amd.Lanes]*ir.Value
		for lane := range words {
			if s.mask == "" || strings.IndexByte(s.mask, amd.LaneNames[lane]) >= 0 {
				words[lane] = t.component(s.data, lane)
			}
		}
		t.Store(t.Address(amd.UAV, s.index, wordSize), words)
	})
	for name, typ := range map[string]ir.Type{"STORE_BYTE": ir.I8, "STORE_SHORT": ir.I16} {
		add(name, func(t *translator, s store) {
			t.StoreScalar(t.Address(amd.UAV, s.index, typ.Size()), typ, t.component(s.data, 0))
		})
	}
	atomic := func(name string, o amd.Atomic) {
		add(name, func(t *translator, s store) {
			x := []*ir.Value{t.component(s.data, 0)}
			if o.Operands == 2 { // MSKOR has its mask in w
				x = slices.Insert(x, 0, t.component(s.data, 3))
			}
			o.Apply(t.Machine, t.Address(amd.UAV, s.index, wordSize), x...)
		})
	}
	for name, o := range atomics {
		atomic(name, o)
	}
	atomic("INC_UINT", amd.Increment)
	atomic("DEC_UINT", amd.Decrement)
	return table
}
