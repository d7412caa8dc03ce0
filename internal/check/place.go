package check

import (
	"cmp"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// Stack returns the frames of a place.
func Stack(pos *ir.Pos) (frames finding.Stack) {
	for ; pos != nil; pos = pos.Caller {
		frame := finding.Frame{Function: pos.Function, File: pos.File, Line: pos.Line, Column: pos.Column}
		frames = append(frames, frame)
	}
	return frames
}

// ComparePlaces orders places by their calls, from the kernel inwards.
func ComparePlaces(a, b *ir.Pos) int {
	if a == b {
		return 0
	}
	aDepth, bDepth := depthOf(a), depthOf(b)
	for range aDepth - bDepth {
		a = a.Caller
	}
	for range bDepth - aDepth {
		b = b.Caller
	}
	return cmp.Or(compareEquallyDeep(a, b), cmp.Compare(aDepth, bDepth))
}

// depthOf returns how many frames a place has.
func depthOf(pos *ir.Pos) (depth int) {
	for ; pos != nil; pos = pos.Caller {
		depth++
	}
	return depth
}

func compareEquallyDeep(a, b *ir.Pos) int {
	if a == b {
		return 0
	}
	if order := compareEquallyDeep(a.Caller, b.Caller); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.File, b.File))
}

// SameLine reports whether two places are known and lie on one line, whichever calls led to them.
func SameLine(a, b *ir.Pos) bool {
	return a != nil && b != nil && a.File == b.File && a.Line == b.Line
}

// Lines returns a text that is equal for two places if they lie on one line, and the same lines of calls led to them.
func Lines(pos *ir.Pos) string { return Stack(pos).Lines() }

// ItemsAt counts the work-items that stand at one place.
type ItemsAt struct {
	Pos    *ir.Pos
	Lowest engine.Item
	Count  uint64
}

// Add counts a work-item.
func (at *ItemsAt) Add(item engine.Item) {
	at.Count++
	if at.Count == 1 || item.Compare(at.Lowest) < 0 {
		at.Lowest = item
	}
}
