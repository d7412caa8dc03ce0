package kernel

import (
	"slices"

	"clinic/internal/check"
	"clinic/internal/check/uninit"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/finding"
	"clinic/internal/exec/interp"
)

// A Watcher follows a Group. The first methods are those of an interp.Observer, but it hears of no shadows.
type Watcher interface {
	Mark(mark *ir.Value, item int, args []uint64)
	Recall(recall *ir.Value, item int, value uint64) uint64
	// Access also gets what Written said of the bytes before a write, or nil if it still says that.
	Access(access *ir.Value, item int, object uint32, offset uint64, written []byte)
	// Bug tells of an event that may lead to a finding; see check.Log.Record. The item and the
	// place are those of the instruction that shows it, and interp.Everyone and nil at a barrier.
	Bug(bug check.Bug, item int, at *ir.Pos, explain func() finding.Finding)
}

// A Group steps through groups of a replay, one at a time. What one does can be undone until it is committed.
type Group struct {
	*interp.Stepper
	replay   *Replay
	watcher  Watcher
	listener listener
	undo     backup
	saved    map[page]bool
	// early lists the writes that their shadow already knows of. The initialisation check updates it first.
	early []earlyWrite
}

// An earlyWrite is some bytes of a shadow, and what they hold at the other of two times: while the group runs, or is paused.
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

// Run is that of the stepper, but a pause shows only those bytes as initialised that have their values.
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

// Stepper returns what steps through the groups. It lasts until the replay restarts.
func (p *Replay) Stepper(watcher Watcher) (g *Group, err error) {
	defer fault.Recover(&err)
	g = &Group{replay: p, watcher: watcher, saved: map[page]bool{}}
	g.Discard()
	f := unproved(p.build.marked(), p.build.inserted.ExpandEvenly)
	if g.Stepper, err = interp.NewStepper(f, p.build.settings.WavefrontSize, &p.run.Launch, observer{g}); err != nil {
		return nil, err
	}
	p.group = g
	return g, nil
}

// Discard forgets what the group has printed and found, but leaves what it has written.
func (g *Group) Discard() {
	g.listener = listener{Log: check.Log{Info: &g.replay.run.info}, run: g.replay.run}
	g.undo.discard()
	clear(g.saved)
	g.early = g.early[:0]
}

// Commit makes what the group has written, printed and found a part of the launch.
func (g *Group) Commit() {
	g.listener.finish()
	g.Discard()
}

// Undo takes back all that the group has done, and returns false if only a restart can.
func (g *Group) Undo() bool {
	if !g.replay.run.info.CanUndo() {
		return false
	}
	g.undo.restore()
	g.Discard()
	return true
}

// Written returns a bit for each bit of Memory, set if that is initialised; or nil if all count as such.
func (g *Group) Written(item int, object uint32) []byte {
	subject := g.replay.Object(object)
	if subject.View != nil {
		return g.replay.writtenOf(subject.View)
	}
	if shadow := g.replay.run.table.binding(object).Fields[uninit.Written]; shadow != 0 && (isOwn(subject.Space) || subject.PerLaunch) {
		return g.Memory(item, uint32(shadow))
	}
	return nil
}

// isOwn reports whether the memory of a space ends with its group.
func isOwn(space ir.Space) bool { return space == ir.Private || space == ir.Local }

// Edit writes to an object on the user's behalf.
func (g *Group) Edit(item int, object uint32, offset uint64, data []byte) {
	shared := !isOwn(g.replay.Object(object).Space)
	if shared {
		g.replay.saveObject(object)
	}
	contents, written := g.Memory(item, object)[offset:][:len(data)], g.Written(item, object)
	if written != nil {
		written = written[offset:][:len(data)]
	}
	if shared {
		g.undo.add(contents)
		g.undo.add(written)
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
	t := o.replay.run.table
	described := foundObject
	if int(object) < len(t.f.Objects) {
		described = t.f.Objects[object]
	}
	size := access.AccessType().Size()
	if access.Op != ir.Read && !isOwn(described.Space) {
		o.save(object, offset, size)
	}
	switch shadow := described.Shadow; {
	case shadow == nil && (described != foundObject || t.subject(object).View != nil):
		o.watcher.Access(access, item, object, offset, o.takeEarly(item))
	case shadow != nil && shadow.Field == uninit.Written && access.Op == ir.Write:
		o.takeEarly(item)
		w := earlyWrite{item: item, shadow: o.Memory(item, object)[offset:][:size]}
		copy(w.other[:], w.shadow)
		o.early = append(o.early, w)
	}
}

func (g *Group) save(object uint32, offset, size uint64) {
	contents := g.replay.run.table.binding(object).Bytes()
	for number := offset / pageSize; number*pageSize < offset+size; number++ {
		if key := (page{object, number}); !g.saved[key] {
			g.saved[key] = true
			g.undo.add(contents[number*pageSize : min((number+1)*pageSize, uint64(len(contents)))])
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
	if bug, explain := o.listener.Record(func() { o.listener.deliver(notify, item, args) }); explain != nil {
		o.watcher.Bug(bug, int(item.Local), notify.Pos, explain)
	}
}

func (o observer) Diverged(group uint64, barriers []*ir.Value) {
	if bug, explain := o.listener.Record(func() { o.listener.Diverged(group, barriers) }); explain != nil {
		o.watcher.Bug(bug, interp.Everyone, nil, explain)
	}
}

func (o observer) Find(address uint64) uint32           { return o.listener.Find(address) }
func (o observer) Stopped(item engine.Item, at *ir.Pos) { o.listener.Stopped(item, at) }
