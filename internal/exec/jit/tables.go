package jit

import (
	"encoding/binary"

	"clinic/internal/compiler/ir"
)

// maxEmbedded bounds the size of the constant objects whose bytes become part of the code.
const maxEmbedded = 4096

// isEmbedded reports whether the code has its own copy of an object, so that LLVM can fold reads from it.
func isEmbedded(o *ir.Object) bool {
	if o == nil || !o.Immutable() || o.Param != nil || len(o.Links) > 0 {
		return false
	}
	return 0 < o.Size && o.Size <= maxEmbedded && uint64(len(o.Data)) == o.Size
}

// A table is a private array that one block fills with constants before anything reads it.
type table struct {
	filler *ir.Block
	data   []byte
	reads  []*ir.Value
}

// shareTables lets all work-items read one constant copy of each table, such as "float weights[] = {1, 2, 1}".
// What they read at the same index is then known to be the same.
func shareTables(f *ir.Function) {
	cfg := f.Sort()
	// Each small private object is taken for a table until a use shows that it is not one.
	tables := map[*ir.Object]*table{}
	for _, o := range f.Objects {
		if o.Space == ir.Private && o.Size <= maxEmbedded {
			tables[o] = &table{}
		}
	}
	for v := range f.Values {
		if len(tables) == 0 || !v.Op.IsAccess() && v.Op != ir.Clear {
			continue
		}
		targets, _ := f.Targets(v.Args[0])
		for _, o := range targets {
			if t := tables[o]; t != nil && !t.record(cfg, v, o.Size) {
				delete(tables, o)
			}
		}
	}
	for _, o := range f.Objects {
		if t := tables[o]; t != nil && len(t.reads) > 0 {
			shared := f.Object(&ir.Object{Name: o.Name, Space: ir.Constant, Size: o.Size, Align: o.Align, Data: t.data})
			for _, read := range t.reads {
				read.Args[0] = shared
			}
		}
	}
}

// record takes the next use of the array, and reports whether that is still a table.
func (t *table) record(cfg *ir.CFG, v *ir.Value, size uint64) bool {
	if v.Args[0].Op != ir.Const { // it may name another object too
		return false
	}
	if v.Op == ir.Read {
		t.reads = append(t.reads, v)
		return t.filler != nil && cfg.Dominates(t.filler, v.Block)
	}
	if t.filler == nil {
		t.filler = v.Block
		t.data = make([]byte, size)
	}
	switch {
	case v.Block != t.filler || len(t.reads) > 0:
		return false
	case v.Op == ir.Clear:
		clear(t.data)
		return true
	case v.Op != ir.Write:
		return false
	}
	offset, condition, value := v.Args[1], v.Args[2], v.Args[3]
	if offset.Op != ir.Const || offset.Int >= size || !condition.IsConst(1) || value.Op != ir.Const {
		return false
	}
	copy(t.data[offset.Int:], binary.LittleEndian.AppendUint64(nil, value.Int)[:value.Type.Size()])
	return true
}
