package replay

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/kernel"
)

// A Watcher follows a Group. Its first three methods are those of an interp.Observer, except that it is not told of
// accesses to shadows.
type Watcher interface {
	Mark(mark *ir.Value, item int, args []uint64)
	Recall(recall *ir.Value, item int, value uint64) uint64
	// For a write, Access also gets what Group.Written said of the bytes before. That is nil if it has not changed.
	Access(access *ir.Value, item int, object uint32, offset uint64, written []byte)
	// Bug tells of an event that may lead to a finding; see check.Log.Record. The item and the
	// place are those of the instruction that shows it, and interp.Everyone and nil at a barrier.
	Bug(bug check.Bug, item int, at *ir.Pos, explain func() finding.Finding)
}

// A Group interprets the work-groups of a replay, one at a time. What a work-group does can be undone until it is
// committed: before its first write to each page of global memory, the page is saved.
type Group struct {
	*interp.Stepper
	Function *ir.Function // the form of the kernel that it interprets
	replay   *Replay
	watcher  Watcher
	host     *kernel.Host
	undo     memory.Backup
	saved    map[page]bool
	// early lists the writes that are still to come, but that the initialisation check has already recorded.
	early []earlyWrite
}

// An earlyWrite covers the gap between the two halves of a checked write. The initialisation check first marks the
// bytes as written in their shadow, and the value follows. If the group pauses in between, the user must not see the
// bytes as initialised. So the shadow's new and old contents are swapped at each pause, and back afterwards.
type earlyWrite struct {
	item   int
	shadow []byte
	other  [8]byte
}

func (w *earlyWrite) swap() {
	for i := range w.shadow {
		w.shadow[i], w.other[i] = w.other[i], w.shadow[i]
	}
}

// Run is interp.Stepper.Run, except that a pause shows bytes as initialised only once they have their values.
func (g *Group) Run(favoured int, until uint64) bool {
	for i := range g.early {
		g.early[i].swap()
	}
	more := g.Stepper.Run(favoured, until)
	for i := range slices.Backward(g.early) {
		g.early[i].swap()
	}
	return more
}

// A page is a part of an object that is saved as one.
type page struct {
	object uint32
	number uint64
}

const pageSize = 512

// Stepper returns a Group that tells a watcher what happens. It can be used until the replay restarts.
func (p *Replay) Stepper(watcher Watcher) (g *Group, err error) {
	defer fault.Recover(&err)
	g = &Group{replay: p, watcher: watcher, saved: map[page]bool{}}
	g.Discard()
	code, err := p.starter.stepped(p.kernel, p.build)
	if err != nil {
		return nil, err
	}
	g.Function = code.f
	width := p.kernel.WavefrontSize()
	if g.Stepper, err = interp.NewStepper(code.f, code.yields, width, &p.bound.Launch, observer{g}); err != nil {
		return nil, err
	}
	p.group = g
	return g, nil
}

// steppedCode is the form of a build that a Group interprets.
type steppedCode struct {
	f      *ir.Function
	yields *opt.Yields
}

func (s *Starter) stepped(k *kernel.Kernel, b *kernel.Build) (steppedCode, error) {
	if code, known := s.steppedCodes[b]; known {
		return code, nil
	}
	marked, err := b.Marked()
	if err != nil {
		return steppedCode{}, err
	}
	passes := &k.Settings().Passes
	yielding, yields, err := passes.AddYields(marked, b.Inserted)
	if err != nil {
		return steppedCode{}, err
	}
	f, err := passes.ForInterpreter(yielding, b.Inserted.ExpandEvenly)
	if err != nil {
		return steppedCode{}, err
	}
	if s.steppedCodes == nil {
		s.steppedCodes = map[*kernel.Build]steppedCode{}
	}
	s.steppedCodes[b] = steppedCode{f, yields}
	return s.steppedCodes[b], nil
}

// Discard forgets what the group has printed and found, but leaves what it has written.
func (g *Group) Discard() {
	g.host = g.replay.bound.NewHost()
	g.undo.Discard()
	clear(g.saved)
	g.early = g.early[:0]
}

// Commit makes what the group has written, printed and found a part of the launch.
func (g *Group) Commit() {
	g.host.Commit()
	g.Discard()
}

// Undo takes back all that the group has done, or returns false if only a restart can do that.
func (g *Group) Undo() bool {
	if !g.replay.bound.Info.CanUndo() {
		return false
	}
	g.undo.Restore()
	g.Discard()
	return true
}

// Written returns a bit for each bit of Memory, which is set if that bit is initialised.
// It returns nil if the whole object counts as initialised.
func (g *Group) Written(item int, object uint32) []byte {
	subject := g.replay.Object(object)
	if subject.View != nil {
		return g.replay.bound.Table.WrittenOf(subject.View)
	}
	shadow := g.replay.bound.Table.Binding(object).Fields[uninit.Written]
	if shadow != 0 && (endsWithGroup(subject.Space) || subject.PerLaunch) {
		return g.Memory(item, uint32(shadow))
	}
	return nil
}

// endsWithGroup reports whether the memory of a space ends with its group.
func endsWithGroup(space ir.Space) bool { return space == ir.Private || space == ir.Local }

// Edit writes to an object on the user's behalf.
func (g *Group) Edit(item int, object uint32, offset uint64, data []byte) {
	shared := !endsWithGroup(g.replay.Object(object).Space)
	if shared {
		g.replay.saveObject(object)
	}
	contents := g.Memory(item, object)[offset:][:len(data)]
	written := g.Written(item, object)
	if written != nil {
		written = written[offset:][:len(data)]
	}
	if shared {
		g.undo.Add(contents)
		g.undo.Add(written)
	}
	copy(contents, data)
	for i := range written {
		written[i] = 0xff
	}
}

// An observer is the interp.Observer of a Group.
type observer struct{ *Group }

func (o observer) Mark(mark *ir.Value, item int, args []uint64) { o.watcher.Mark(mark, item, args) }

func (o observer) Recall(recall *ir.Value, item int, value uint64) uint64 {
	return o.watcher.Recall(recall, item, value)
}

func (o observer) Access(access *ir.Value, item int, object uint32, offset uint64) {
	table := &o.replay.bound.Table
	described := table.Object(object)
	size := access.AccessType().Size()
	if access.Op != ir.Read && !endsWithGroup(described.Space) {
		o.save(object, offset, size)
	}
	switch shadow := described.Shadow; {
	case !table.IsShadow(object):
		o.watcher.Access(access, item, object, offset, o.takeEarly(item))
	case shadow != nil && shadow.Field == uninit.Written && access.Op == ir.Write && access.Int&ir.Hidden == 0:
		o.takeEarly(item)
		w := earlyWrite{item: item, shadow: o.Memory(item, object)[offset:][:size]}
		copy(w.other[:], w.shadow)
		o.early = append(o.early, w)
	}
}

// save keeps the pages that a write is about to change, so that Undo can restore them.
func (g *Group) save(object uint32, offset, size uint64) {
	contents := g.replay.bound.Table.Binding(object).Bytes()
	for number := offset / pageSize; number*pageSize < offset+size; number++ {
		if key := (page{object, number}); !g.saved[key] {
			g.saved[key] = true
			g.undo.Add(contents[number*pageSize : min((number+1)*pageSize, uint64(len(contents)))])
		}
	}
}

// takeEarly ends a work-item's early write, and returns what the shadow held before it.
func (g *Group) takeEarly(item int) []byte {
	i := slices.IndexFunc(g.early, func(w earlyWrite) bool { return w.item == item })
	if i < 0 {
		return nil
	}
	w := g.early[i]
	g.early = slices.Delete(g.early, i, i+1)
	return w.other[:len(w.shadow)]
}

func (o observer) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	if bug, explain := o.host.Record(func() { o.host.Notify(notify, item, args) }); explain != nil {
		o.watcher.Bug(bug, int(item.Local), notify.Pos, explain)
	}
}

func (o observer) Diverged(group uint64, barriers []*ir.Value) {
	if bug, explain := o.host.Record(func() { o.host.Diverged(group, barriers) }); explain != nil {
		o.watcher.Bug(bug, interp.Everyone, nil, explain)
	}
}

func (o observer) Find(address uint64) uint32           { return o.host.Find(address) }
func (o observer) Stopped(item engine.Item, at *ir.Pos) { o.host.Stopped(item, at) }
