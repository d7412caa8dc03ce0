package kernel

import (
	"slices"
	"sync/atomic"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

const (
	// maxOutput bounds the bytes that a launch prints, as they are held until it ends.
	maxOutput = 64 << 20
	// leastPrinted is the fewest bytes that a call counts for, as even an empty text takes room.
	leastPrinted = 16
)

// printed is the text of one call of printf.
type printed struct {
	item engine.Item
	text []byte
}

// printing keeps count of what all threads of a launch print.
type printing struct {
	bytes     atomic.Int64
	firstLost atomic.Pointer[ir.Value]
}

// add appends the text of a call of printf, if there is room for it.
func (p *printing) add(output []printed, notify *ir.Value, item engine.Item, args []uint64) []printed {
	if p.firstLost.Load() != nil {
		return output
	}
	text := builtins.Format(notify, args)
	if p.bytes.Add(int64(max(len(text), leastPrinted))) > maxOutput {
		p.firstLost.CompareAndSwap(nil, notify)
		return output
	}
	return append(output, printed{item, text})
}

// joinOutput sorts the text by work-item, which makes it the same on every engine.
func joinOutput(output []printed) (text []byte) {
	slices.SortStableFunc(output, func(a, b printed) int { return a.item.Compare(b.item) })
	for _, p := range output {
		text = append(text, p.text...)
	}
	return text
}
