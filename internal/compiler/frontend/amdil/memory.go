package amdil

import (
	"cmp"
	"slices"

	"clinic/internal/compiler/frontend/amd"
	"clinic/internal/compiler/ir"
)

var (
	word    = amd.Scalar{Type: ir.I32}
	scalars = map[string]amd.Scalar{
		"byte": {Type: ir.I8, Signed: true}, "ubyte": {Type: ir.I8},
		"short": {Type: ir.I16, Signed: true}, "ushort": {Type: ir.I16},
	}
	arenaSizes = map[string]amd.Scalar{"byte": scalars["ubyte"], "short": scalars["ushort"], "dword": word}
)

var atomics = map[string]amd.Atomic{
	"add": amd.AtomicOf(ir.AtomicAdd), "sub": amd.AtomicOf(ir.AtomicSub), "rsub": amd.ReverseSubtract,
	"and": amd.AtomicOf(ir.AtomicAnd), "or": amd.AtomicOf(ir.AtomicOr), "xor": amd.AtomicOf(ir.AtomicXor),
	"min": amd.AtomicOf(ir.AtomicSMin), "max": amd.AtomicOf(ir.AtomicSMax),
	"umin": amd.AtomicOf(ir.AtomicUMin), "umax": amd.AtomicOf(ir.AtomicUMax),
}

// A family adds to a table the opcodes for one kind of memory, which share a prefix and their options.
type family struct {
	share   amd.Share
	prefix  string
	accepts string
	table   map[string]*opcode
}

func memoryOpcodes() map[string]*opcode {
	table := map[string]*opcode{
		"fence": {accepts: "threads lds memory gds gws sr mem read write only", emit: (*translator).fence},
		"sample": {
			arity: anyArity, declare: refuseImages,
			accepts: "resource sampler coordtype l b g c lz id indexed aoffimmi",
		},
	}
	uav := family{amd.UAV, "uav_", "id arena cached uncached aligned", table}
	uav.add("raw_load", 2, func(t *translator, in *instruction) { t.loadVector(in, amd.UAV) })
	uav.add("raw_store", 3, func(t *translator, in *instruction) { t.storeVector(in, amd.UAV) })
	uav.add("load", 2, func(t *translator, in *instruction) { t.loadScalar(in, t.typedAddress(in, 1), word) })
	uav.add("store", 2, func(t *translator, in *instruction) { t.storeScalar(in, t.typedAddress(in, 0), word) })
	for name, s := range scalars {
		uav.addScalar(name+"_load", name+"_store", s)
	}
	uav.addAtomics("uinc", "udec", swapped(amd.CompareExchange))

	arena := family{amd.UAV, "uav_arena_", uav.accepts + " size", table}
	arena.add("load", 2, func(t *translator, in *instruction) {
		t.loadScalar(in, t.address(in, amd.UAV, 1), choice(in, "size", arenaSizes))
	})
	arena.add("store", 2, func(t *translator, in *instruction) {
		t.storeScalar(in, t.address(in, amd.UAV, 0), choice(in, "size", arenaSizes))
	})

	lds := family{amd.LDS, "lds_", "id resource", table}
	gds := family{amd.GDS, "gds_", "id resource", table}
	// The second source of these two matters only in a structured LDS, and is ignored.
	lds.add("load_vec", 3, func(t *translator, in *instruction) { t.loadVector(in, amd.LDS) })
	lds.add("store_vec", 4, func(t *translator, in *instruction) { t.storeVector(in, amd.LDS) })
	for name, s := range scalars {
		lds.addScalar("load_"+name, "store_"+name, s)
	}
	for _, f := range []family{lds, gds} {
		f.addScalar("load", "store", word)
		f.addAtomics("inc", "dec", amd.CompareExchange)
		f.addAtomic("mskor", "read_mskor", amd.MaskOr)
	}
	return table
}

func refuseImages(_ *program, in *instruction) {
	amd.Refuse(&in.pos, "'%s' works on an image, and images are not supported in AMD IL", in.name)
}

// swapped returns an atomic operation with its two operands in the other order.
func swapped(a amd.Atomic) amd.Atomic {
	apply := func(m *amd.Machine, at amd.Address, x ...*ir.Value) *ir.Value { return a.Apply(m, at, x[1], x[0]) }
	return amd.Atomic{Operands: 2, Apply: apply}
}

func (f family) add(name string, arity int, emit func(*translator, *instruction)) {
	f.table[f.prefix+name] = &opcode{arity: arity, accepts: f.accepts, emit: emit}
}

// addScalar adds the load and the store of a scalar. There are no stores for ubyte and ushort, as byte and short
// serve.
func (f family) addScalar(load, store string, s amd.Scalar) {
	f.add(load, 2, func(t *translator, in *instruction) { t.loadScalar(in, t.address(in, f.share, 1), s) })
	if s.Signed || s == word {
		f.add(store, 2, func(t *translator, in *instruction) { t.storeScalar(in, t.address(in, f.share, 0), s) })
	}
}

func (f family) addAtomics(increment, decrement string, compareExchange amd.Atomic) {
	for name, a := range atomics {
		f.addAtomic(name, "read_"+name, a)
	}
	f.addAtomic(increment, "read_"+increment, amd.Increment)
	f.addAtomic(decrement, "read_"+decrement, amd.Decrement)
	f.addAtomic("cmp", "read_cmp_xchg", compareExchange)
	f.addAtomic("", "read_xchg", amd.AtomicOf(ir.AtomicExchange))
}

// addAtomic adds two opcodes for an atomic operation: reading, which returns the old value, and plain, which does
// not. An empty name for plain leaves that one out.
func (f family) addAtomic(plain, reading string, a amd.Atomic) {
	update := func(t *translator, in *instruction, first int) *ir.Value {
		var x []*ir.Value
		for _, text := range in.operands[first+1:] {
			x = append(x, t.scalar(text))
		}
		return a.Apply(t.Machine, t.address(in, f.share, first), x...)
	}
	if plain != "" {
		f.add(plain, 1+a.Operands, func(t *translator, in *instruction) { update(t, in, 0) })
	}
	f.add(reading, 2+a.Operands, func(t *translator, in *instruction) { t.broadcast(in.operands[0], update(t, in, 1)) })
}

// address returns the place that an operand gives in bytes.
func (t *translator) address(in *instruction, share amd.Share, operand int) amd.Address {
	id := cmp.Or(in.options["id"], in.options["resource"])
	switch declared, uav := t.shares[share], t.uavs[id]; {
	case share != amd.UAV && declared != id && declared != "":
		t.Refuse("the id is %s, and the declaration has %s", amd.Quote(id), amd.Quote(declared))
	case share == amd.UAV && uav != nil && uav.options["access"] == "private":
		t.Refuse("UAV %s holds private memory, which is not supported", id)
	case share == amd.UAV && uav != nil && uav.name == "dcl_uav":
		return t.typedAddress(in, operand)
	}
	return t.Address(share, t.scalar(in.operands[operand]), 1)
}

// typedAddress returns the place that an operand gives in the elements of a typed UAV.
func (t *translator) typedAddress(in *instruction, operand int) amd.Address {
	uav := t.uavs[in.options["id"]]
	switch {
	case uav == nil || uav.name != "dcl_uav":
		t.Refuse("'%s' needs a UAV from 'dcl_uav'", in.name)
	case uav.options["type"] != "buffer":
		refuseImages(t.program, in)
	case uav.has("fmty") || !slices.Contains([]string{"uint", "sint", "float"}, uav.options["fmtx"]):
		t.Refuse("a typed UAV is supported only with elements of one uint, sint or float")
	}
	return t.Address(amd.UAV, t.scalar(in.operands[operand]), word.Type.Size())
}

func (t *translator) loadScalar(in *instruction, at amd.Address, s amd.Scalar) {
	t.broadcast(in.operands[0], t.LoadScalar(at, s))
}

func (t *translator) storeScalar(in *instruction, at amd.Address, s amd.Scalar) {
	t.StoreScalar(at, s.Type, t.lane(t.source(in.operands[1]), 0, ir.F32))
}

func (t *translator) loadVector(in *instruction, share amd.Share) {
	d := t.destination(in.operands[0])
	loaded := t.Load(t.address(in, share, 1), d.wanted)
	t.assign(d, func(lane int) *ir.Value { return loaded[lane] })
}

func (t *translator) storeVector(in *instruction, share amd.Share) {
	d, data := t.destination(in.operands[0]), t.source(in.operands[len(in.operands)-1])
	if d.kind != "mem" {
		t.Refuse("the destination of '%s' is 'mem' and a mask", in.name)
	}
	t.Store(t.address(in, share, 1), d.fill(func(lane int) *ir.Value { return t.lane(data, lane, ir.F32) }))
}

// fence emits a fence, or a barrier with _threads. The barrier spans one work-group even with _gws, because AMD's
// compiler writes that option for a plain barrier.
func (t *translator) fence(in *instruction) {
	var flags uint32
	if in.has("lds") {
		flags |= ir.FenceLocal
	}
	if in.has("memory") || in.has("mem") || in.has("gds") {
		flags |= ir.FenceGlobal
	}
	switch {
	case in.has("threads"):
		t.Barrier(flags)
	case in.has("read"):
		t.Fence(flags, ir.Acquire)
	case in.has("write"):
		t.Fence(flags, ir.Release)
	default:
		t.Fence(flags, ir.AcquireRelease)
	}
}
