package jit

import (
	"encoding/binary"

	"clinic/internal/compiler/ir"
)

// maxEmbedded bounds the constant objects whose bytes become part of the code.
const maxEmbedded = 4096

// isEmbedded reports whether the code has its own copy of an object, into which LLVM can look.
func isEmbedded(o *ir.Object) bool {
	return o != nil && o.Immutable() && o.Param == nil && len(o.Links) == 0 && 0 < o.Size && o.Size <= maxEmbedded && uint64(len(o.Data)) == o.Size
}

// A table is a private array that one block fills with constants before anything reads it.
type table struct {
	filler  *ir.Block
	data    []byte
	reads   []*ir.Value
	spoiled bool
}

// shareTables lets all work-items read one constant copy of each table, such as a filter's weights.
// What they read at the same index is then known to be the same.
func shareTables(f *ir.Function) {
	cfg, tables := f.Sort(), map[*ir.Object]*table{}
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
			if t := tables[o]; t != nil && !t.spoiled {
				t.spoiled = v.Args[0].Op != ir.Const || !t.follow(cfg, v, o.Size)
			}
		}
	}
	for _, o := range f.Objects {
		if t := tables[o]; t != nil && !t.spoiled && len(t.reads) > 0 {
			shared := f.Object(&ir.Object{Name: o.Name, Space: ir.Constant, Size: o.Size, Align: o.Align, Data: t.data})
			for _, read := range t.reads {
				read.Args[0] = shared
			}
		}
	}
}

// follow takes the array's next use, and reports whether it is still a table.
func (t *table) follow(cfg *ir.CFG, v *ir.Value, size uint64) bool {
	if v.Op == ir.Read {
		t.reads = append(t.reads, v)
		return t.filler != nil && cfg.Dominates(t.filler, v.Block)
	}
	if t.filler == nil {
		t.filler, t.data = v.Block, make([]byte, size)
	}
	switch {
	case v.Block != t.filler || len(t.reads) > 0:
		return false
	case v.Op == ir.Clear:
		clear(t.data)
		return true
	case v.Op != ir.Write || v.Args[1].Op != ir.Const || !v.Args[2].IsConst(1) || v.Args[3].Op != ir.Const || v.Args[1].Int >= size:
		return false
	}
	copy(t.data[v.Args[1].Int:], binary.LittleEndian.AppendUint64(nil, v.Args[3].Int)[:v.AccessType().Size()])
	return true
}
