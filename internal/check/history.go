package check

import (
	"encoding/binary"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// A History remembers what the launches of one kernel have shown, so that a finding which comes again costs next to
// nothing. Filtering and explaining analyse the kernel's code, which takes far longer than a short launch does.
//
// A finding that comes again is the earlier one with a new count. So its first work-item, its detail and its hint are
// those of an earlier launch. All that a suppression can test is right for this launch, because the history keeps
// tallies apart by their [shape], and by what it read about objects while it explained them.
//
// The zero value is an empty history. It is safe for concurrent use.
type History struct {
	mutex    sync.Mutex
	origins  map[origin]bool               // those of events that had a counterpart
	shapes   map[shape]uint32              // numbers them, for the keys of kept
	kept     memo[string, []bool]          // which of some tallies the filter keeps
	findings memo[shape, *finding.Finding] // each has no variants
}

// maxShapes bounds the size of a history, which starts afresh when it has more shapes or lists of them.
const maxShapes = 4096

// A shape is what a rule's message and the filter may depend on in a tally, apart from the objects of the launch.
type shape struct {
	origin
	notice  ir.Notice
	notify  *ir.Value
	flags   uint8
	objects uint64 // the last two arguments that are objects
	details [2]any // those of the event and of its counterpart, if they can be compared
}

func (t *Tally) shape() shape {
	e := &t.First
	s := shape{origin: t.origin(), notice: e.Notice, notify: e.Notify, flags: t.Flags}
	if e.Notify != nil {
		for i, arg := range e.Notify.Args[1:] {
			if arg.Type == ir.Obj && i < len(e.Args) {
				s.objects = s.objects<<32 | e.Args[i]
			}
		}
	}
	for i, detail := range [...]any{e.Detail, e.Other.Detail} {
		if detail != nil && reflect.ValueOf(detail).Comparable() {
			s.details[i] = detail
		}
	}
	return s
}

// hasShown reports whether an earlier launch had events of an origin that have a counterpart.
// A nil history has shown nothing.
func (h *History) hasShown(o origin) bool {
	if h == nil {
		return false
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.origins[o]
}

// findingsOf is Log.Findings for a launch that has a history.
func (h *History) findingsOf(l *Log) (findings []finding.Finding) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.origins == nil || max(len(h.shapes), len(h.kept), len(h.findings)) > maxShapes {
		h.origins = map[origin]bool{}
		h.shapes = map[shape]uint32{}
		h.kept = memo[string, []bool]{}
		h.findings = memo[shape, *finding.Finding]{}
	}
	for o, t := range l.tallies {
		if t.First.hasCounterpart() {
			h.origins[o] = true
		}
	}
	for _, t := range l.reportable(h.filter) {
		findings = append(findings, h.explain(l, t))
	}
	return findings
}

// filter is the suite's Filter, with its results remembered.
func (h *History) filter(info *LaunchInfo, tallies []*Tally) (kept []*Tally) {
	var key []byte
	for _, t := range tallies {
		key = binary.LittleEndian.AppendUint32(key, h.numberOf(t.shape()))
	}
	keeps, known := h.kept.find(info, string(key))
	if !known {
		read := objectsReadBy(info, func() { kept = info.Inserted.suite.filter(info, slices.Clone(tallies)) })
		for _, t := range tallies {
			keeps = append(keeps, slices.Contains(kept, t))
		}
		h.kept.add(string(key), read, keeps)
		return kept
	}
	for i, t := range tallies {
		if keeps[i] {
			kept = append(kept, t)
		}
	}
	return kept
}

func (h *History) numberOf(s shape) uint32 {
	number, known := h.shapes[s]
	if !known {
		number = uint32(len(h.shapes))
		h.shapes[s] = number
	}
	return number
}

// lastSerial is the last finding.Finding.Serial that was given out.
var lastSerial atomic.Uint64

// explain is Log.explain, except that it takes the finding from the history if that has all of its variants.
func (h *History) explain(l *Log, t *Tally) (f finding.Finding) {
	tallies := t.variants()
	if len(tallies) < 2 {
		tallies = []*Tally{t}
	}
	variants, known := h.recall(l.Info, tallies)
	if known {
		f = variants[0]
		if len(variants) > 1 {
			f.Count = t.Count
			f.Variants = variants
		}
		return f
	}

	read := objectsReadBy(l.Info, func() { f = l.explain(t) })
	for i, variant := range f.Split() {
		variant.Serial = lastSerial.Add(1)
		h.findings.add(tallies[i].shape(), read, &variant)
	}
	return f
}

// recall returns an earlier finding for each tally, with the tally's count, if the history has them all.
func (h *History) recall(info *LaunchInfo, tallies []*Tally) (findings []finding.Finding, known bool) {
	findings = make([]finding.Finding, len(tallies))
	for i, t := range tallies {
		earlier, known := h.findings.find(info, t.shape())
		if !known {
			return nil, false
		}
		findings[i] = *earlier
		findings[i].Count = t.Count
	}
	return findings, true
}
