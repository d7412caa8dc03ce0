package clsource

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/bounds"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// The log is an array of 64-bit words. Its header has the number of slots in use, and the number of words that
// printf has asked for. Then each Notify has a slot for each class of its events, which holds:
//
//	the number of events
//	the greatest offset, and the complement of the least, each with its sign bit flipped
//	the rank of the lowest work-item; see rankMacro
//	the arguments of that work-item's event, each in three pieces
//
// These encodings let atomic maxima of unsigned words update a slot that starts as zeros. Each piece of an argument
// has the rank above it, so the lowest work-item's pieces win.
//
// Last come the calls of printf, each as the index of its site, the work-item's rank, and the arguments.
const (
	wordSize    = 8
	headerWords = 2
	slotWords   = 4 // before the arguments
	pieces      = 3
	pieceBits   = 24
	// MaxItems bounds the work-items of a launch, so that a rank fits above a piece.
	MaxItems = 1<<(64-pieceBits) - 1
	// printWords is the room for printf.
	printWords = 1 << 21
)

// HeaderSize is the bytes at the start of a log that say how much of it is in use.
const HeaderSize = headerWords * wordSize

// A Log is the layout of a kernel's log.
type Log struct {
	sites      []site
	printStart uint64 // in words
	printRoom  uint64
}

// A site is one ir.Notify.
type site struct {
	notify  *ir.Value
	class   *ir.Value // nil for printf
	classes int
	at      uint64 // the word of its first slot
}

func (s *site) args() []*ir.Value { return s.notify.Args[1:] }

func (s *site) stride() uint64 { return slotWords + pieces*uint64(max(len(s.args()), 2)) }

// planLog lays out the log, with a site for each Notify.
func (p *printer) planLog() {
	p.printStart = headerWords
	p.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.Notify {
			return v
		}
		s := site{notify: v, at: p.printStart}
		if builtins.PrintfTopic.Matches(v) {
			p.printRoom = max(p.printRoom, printWords+2+uint64(len(s.args())))
		} else {
			s.class, s.classes = bounds.Classify(b, v)
			p.printStart += uint64(s.classes) * s.stride()
		}
		p.sites = append(p.sites, s)
		return v
	})
	if len(p.sites) > 0 {
		p.globals.WriteString(p.rankMacro())
	}
}

func (p *printer) notify(v *ir.Value) {
	p.needLongAtomics(v, "what it reports is recorded with atomic operations on 64 bits")
	i := slices.IndexFunc(p.sites, func(s site) bool { return s.notify == v })
	s, log := &p.sites[i], p.param(Param{Kind: LogParam}, "volatile __global ulong *", "report")
	if s.class == nil {
		p.line("if (%s) { ulong at = atom_add(%s + 1, %dUL);", name(v.Args[0]), log, 2+len(s.args()))
		p.line("if (at < %d) { log_t record = %s + %d + at; record[0] = %d; record[1] = RANK;",
			printWords, log, p.printStart, i)
		for n, arg := range s.args() {
			p.line("record[%d] = %s;", 2+n, bits(arg))
		}
		p.line("} }")
		return
	}
	slot, offset := fmt.Sprintf("%d + %d * %s", s.at, s.stride(), name(s.class)), "0"
	if len(s.args()) > 1 {
		offset = bits(s.args()[1])
	}
	p.line("if (__builtin_expect(%s, 0) && tally(%s, %s, RANK, %s)) {", name(v.Args[0]), log, slot, offset)
	for n, arg := range s.args() {
		if n != 1 && arg.Op != ir.Const {
			p.line("keep(%s + %s + %d, RANK, %s);", log, slot, slotWords+pieces*n, bits(arg))
		}
	}
	p.line("}")
}

// Size returns the bytes that the log's buffer needs. It is 0 for a kernel without notices.
func (l *Log) Size() uint64 {
	if len(l.sites) == 0 {
		return 0
	}
	return (l.printStart + l.printRoom) * wordSize
}

// ZeroSize returns the bytes at the start that must be zeros before a launch.
func (l *Log) ZeroSize() uint64 { return l.printStart * wordSize }

type words []byte

func (w words) at(i uint64) uint64 { return binary.LittleEndian.Uint64(w[i*wordSize:]) }

// Used takes the header of a log after a launch. It returns how many bytes at the log's start must be read back,
// and whether printf ran out of room.
func (l *Log) Used(header []byte) (size uint64, full bool) {
	slots, printed := words(header).at(0), words(header).at(1)
	if slots == 0 && printed == 0 {
		return 0, false
	}
	return (l.printStart + min(printed, l.printRoom)) * wordSize, printed > printWords
}

// ErrCorrupt says that a log holds what no kernel writes.
var ErrCorrupt = errors.New("the kernel's log came back damaged")

// Decode returns the summaries in the used part of a log. Each call of printf is a summary of one event.
func (l *Log) Decode(log []byte, grid *engine.Grid) (said []check.Summary, err error) {
	w := words(log)
	add := func(s check.Summary, rank uint64) {
		if number := MaxItems - rank; number < grid.GroupCount()*grid.GroupSize() {
			s.First = engine.Item{Group: number / grid.GroupSize(), Local: number % grid.GroupSize()}
			said = append(said, s)
		} else {
			err = ErrCorrupt
		}
	}
	for _, s := range l.sites {
		for class := range uint64(s.classes) {
			if slot := w[(s.at+class*s.stride())*wordSize:]; slot.at(0) > 0 {
				add(s.summary(slot), slot.at(3))
			}
		}
	}
	for at, end := l.printStart, l.printStart+min(w.at(1), printWords); at < end; {
		if w.at(at) >= uint64(len(l.sites)) || (at+2+uint64(len(l.sites[w.at(at)].args())))*wordSize > uint64(len(w)) {
			return nil, ErrCorrupt
		}
		s := &l.sites[w.at(at)]
		call, rank := check.Summary{Notify: s.notify, Count: 1}, w.at(at+1)
		for at += 2; len(call.Args) < len(s.args()); at++ {
			call.Args = append(call.Args, w.at(at))
		}
		add(call, rank)
	}
	return said, err
}

func (s *site) summary(slot words) check.Summary {
	const sign = 1 << 63
	sum := check.Summary{
		Notify: s.notify, Count: slot.at(0),
		Highest: int64(slot.at(1) ^ sign), Lowest: int64(^slot.at(2) ^ sign),
	}
	for n, arg := range s.args() {
		value := arg.Int
		if arg.Op != ir.Const {
			value = 0
			for piece := range uint64(pieces) {
				value |= slot.at(slotWords+pieces*uint64(n)+piece) & (1<<pieceBits - 1) << (pieceBits * piece)
			}
		}
		sum.Args = append(sum.Args, value)
	}
	return sum
}
