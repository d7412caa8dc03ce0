package check

import (
	"slices"
	"sync"

	"clinic/internal/compiler/ir"
)

// A sourceIndex lets the filter and the rules ask about a few lines of Inserted.Source, without a walk over all of it
// for each finding. It is made when it is first needed.
type sourceIndex struct {
	once   sync.Once
	cfg    *ir.CFG
	byLine map[line][]*ir.Value
}

type line struct {
	file   string
	number int
}

var sourceIndexKey = NewKey[sourceIndex]()

func (i *Inserted) index() *sourceIndex {
	index := sourceIndexKey.In(&i.Store)
	index.once.Do(func() {
		index.cfg = ir.NewCFG(i.Source)
		index.byLine = map[line][]*ir.Value{}
		for v := range i.Source.Values {
			if v.Pos != nil {
				at := line{v.Pos.File, v.Pos.Line}
				index.byLine[at] = append(index.byLine[at], v)
			}
		}
	})
	return index
}

// SourceCFG returns the CFG of the kernel's source. Nothing may change it.
func (i *Inserted) SourceCFG() *ir.CFG { return i.index().cfg }

// OnLine returns the values of the kernel's source that are on the line of a place, which may be nil. Nothing may
// change the list.
func (i *Inserted) OnLine(pos *ir.Pos) []*ir.Value {
	if pos == nil {
		return nil
	}
	return i.index().byLine[line{pos.File, pos.Line}]
}

// HasAt reports whether the kernel's source has, at a place, a value that passes a test.
func (i *Inserted) HasAt(pos *ir.Pos, test func(*ir.Value) bool) bool {
	return slices.ContainsFunc(i.OnLine(pos), func(v *ir.Value) bool { return v.Pos == pos && test(v) })
}
