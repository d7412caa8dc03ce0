package kernel

import (
	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/engine"
	"clinic/internal/engine/interp"
	"clinic/internal/finding"
	"clinic/internal/ir"
)

// A Watcher follows a Group. The first three methods are those of an interp.Observer, but it hears of no shadows.
type Watcher interface {
	Mark(mark *ir.Value, item int, args []uint64)
	Recall(recall *ir.Value, item int, value uint64) uint64
	Access(access *ir.Value, item int, object uint32, offset uint64)
	// Bug tells of an event that may lead to a finding; see check.Log.Hear. The item and the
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
}

// A page is a part of an object that is saved as one.
type page struct {
	object uint32
	number uint64
}

const pageSize = 512

// Stepper returns what steps through the groups. It lasts until the replay restarts.
func (p *Replay) Stepper(watcher Watcher) (g *Group, err error) {
	defer recoverAs(&err)
	g = &Group{replay: p, watcher: watcher, saved: map[page]bool{}}
	g.Discard()
	if g.Stepper, err = interp.NewStepper(prove.Unproved(p.build.marked()), p.build.settings.WavefrontSize, &p.run.Launch, observer{g}); err != nil {
		return nil, err
	}
	p.group = g
	return g, nil
}

// Discard forgets what the group has printed and found, but leaves what it has written.
func (g *Group) Discard() {
	g.listener = listener{Log: check.Log{Scene: &g.replay.run.scene}, run: g.replay.run}
	g.undo.discard()
	clear(g.saved)
}

// Commit makes what the group has written, printed and found a part of the launch.
func (g *Group) Commit() {
	g.listener.finish()
	g.Discard()
}

// Undo takes back all that the group has done, and returns false if only a restart can.
func (g *Group) Undo() bool {
	if g.replay.run.scene.Remembers() {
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
	if shadow := g.replay.run.table.binding(object).Fields[ir.FieldWritten]; shadow != 0 && (isOwn(subject.Space) || subject.GDS) {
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
	if access.Op != ir.Read && !isOwn(described.Space) {
		contents := t.binding(object).Bytes()
		for number := offset / pageSize; number*pageSize < offset+access.AccessType().Size(); number++ {
			if key := (page{object, number}); !o.saved[key] {
				o.saved[key] = true
				o.undo.add(contents[number*pageSize : min((number+1)*pageSize, uint64(len(contents)))])
			}
		}
	}
	if described.Shadow == nil && (described != foundObject || t.subject(object).View != nil) {
		o.watcher.Access(access, item, object, offset)
	}
}

func (o observer) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	if bug, explain := o.listener.Hear(func() { o.listener.deliver(notify, item, args) }); explain != nil {
		o.watcher.Bug(bug, int(item.Local), notify.Pos, explain)
	}
}

func (o observer) Diverged(group uint64, barriers []*ir.Value) {
	if bug, explain := o.listener.Hear(func() { o.listener.Diverged(group, barriers) }); explain != nil {
		o.watcher.Bug(bug, interp.Everyone, nil, explain)
	}
}

func (o observer) Find(address uint64) uint32           { return o.listener.Find(address) }
func (o observer) Stopped(item engine.Item, at *ir.Pos) { o.listener.Stopped(item, at) }
