package race

import (
	"unsafe"

	"clinic/internal/check"
	"clinic/internal/check/race/order"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
)

// Where atomic operations order accesses, two reads no longer stand for all. A write may have acquired the releases of
// both, and still race with a third. So the reads and atomic operations that find the first slot taken join the granule's
// crowd, a list that the host keeps.
//
// The next plain write stands for all members, as whatever races with one of them races with that write too. The crowd
// is then closed, and the next access to join it starts a new list. Until then, the old members are still rivals of a
// write of the same value, whose race with the first write would be only a warning.
//
// If a site's work-items cannot release before their next barrier, other groups see them as one. Two members then stand
// for all of a group's accesses between two barriers, as the slots do.

// maxCrowd is the most members that a crowd has. Later accesses are left out.
const maxCrowd = 64

// A crowd lives in a shadow.
type crowd struct {
	// latest is the stamp that has joined last, or 0 if the crowd is empty or closed. It has foreignBit if it stands for
	// its whole group, and is fullCrowd once nobody can join.
	latest uint64
	first  order.ID
	lock   order.Lock
}

const fullCrowd = ^uint64(0)

type member struct {
	stamp uint64
	next  order.ID
}

// crowdTopic adds an access to a crowd. Its Detail is a *joining.
var crowdTopic = ir.NewTopic[struct {
	Crowd             unsafe.Pointer
	Stamp, GroupBound uint64
}]("crowd")

type joining struct {
	memory memoryKind
	// asGroup says that no work-item can release the access before its next barrier.
	asGroup bool
}

func (s *stamper) readCrowd(condition *ir.Value) (address, latest *ir.Value) {
	shadow, usable := check.ShadowOf(s.Builder, s.object, crowds, condition)
	offset := s.scale(s.offset, uint64(unsafe.Sizeof(crowd{})))
	return s.Emit(ir.Locate, ir.I64, shadow, offset), s.EmitInt(ir.Read, ir.I64, ir.Volatile, shadow, offset, usable)
}

// findCrowd returns whether the granule has an open crowd. It also returns the crowd's address, or 0 if that cannot
// matter to the access.
func (s *stamper) findCrowd() (address, isCrowded *ir.Value) {
	address, latest := s.readCrowd(s.active)
	isCrowded = s.NonZero(latest)
	matters := isCrowded
	if s.class == plainWrite {
		_, matters = check.ShadowOf(s.Builder, s.object, crowds, s.active)
	}
	return s.Select(matters, address, s.Const(ir.I64, 0)), isCrowded
}

// joinCrowd adds the access to the crowd if a condition holds, unless the latest member shows that there is no need.
func (s *stamper) joinCrowd(condition *ir.Value) {
	j := &joining{memory: s.memory, asGroup: !s.clock.ordering.beforeRelease.has(s.placeholder)}
	s.onlyIf(condition, func(active *ir.Value) {
		_, hasCrowd := check.ShadowOf(s.Builder, s.object, crowds, active)
		address, latest := s.readCrowd(active)
		itemBits := s.Op(ir.Sub, s.format.units[ir.GroupScope], s.format.units[ir.ItemScope])
		difference := s.Op(ir.And, s.Op(ir.Xor, latest, s.own), s.Not(itemBits))
		isStoodFor := s.any(s.Op(ir.Eq, latest, s.own), s.OpConst(ir.Eq, difference, foreignBit))
		joins := s.All(hasCrowd, s.Not(s.any(isStoodFor, s.OpConst(ir.Eq, latest, fullCrowd))))
		s.callHost(crowdTopic.Topic, j, joins, address, s.own, s.clock.bound(ir.GroupScope))
	})
}

func onCrowd(log *check.Log, notify *ir.Value, item engine.Item, words []uint64) {
	args, j := crowdTopic.Args(words), notify.Notice().Detail.(*joining)
	followerOf(log).join((*crowd)(args.Crowd), j, item.Group, args.Stamp, args.GroupBound)
}

// join adds a stamp to a crowd. It takes the place of an earlier one of its site that happens before it, if there is any.
func (f *follower) join(c *crowd, j *joining, group, stamp, groupBound uint64) {
	layout := &f.layouts[j.memory]
	own := layout.decode(stamp, group)
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.latest == 0 {
		f.freeMembersOf(c)
	}
	var superseded *member
	members, ofGroup := 0, 0
	for id := c.first; id != 0; members++ {
		m := f.members.At(id)
		id = m.next
		switch other := layout.decode(m.stamp, group); {
		case other.site != own.site || other.item.Group != own.item.Group:
		case other.item == own.item || other.time < groupBound:
			superseded = m
		default:
			ofGroup++
		}
	}
	latest := stamp
	if j.asGroup && ofGroup > 0 {
		latest |= foreignBit
	}
	switch {
	case superseded != nil:
		superseded.stamp = stamp
	case j.asGroup && ofGroup > 1:
	case members == maxCrowd:
		latest = fullCrowd
	default:
		id, m := f.newMember()
		*m = member{stamp, c.first}
		c.first = id
	}
	c.setLatest(latest)
}

// setLatest is hidden from Go's race detector, as the interpreter's reads of the word are.
//
//go:norace
func (c *crowd) setLatest(latest uint64) { c.latest = latest }

func (f *follower) newMember() (order.ID, *member) {
	id := f.freeMembers
	if id == 0 {
		return f.newMembers.New()
	}
	m := f.members.At(id)
	f.freeMembers = m.next
	return id, m
}

func (f *follower) freeMembersOf(c *crowd) {
	for c.first != 0 {
		id := c.first
		m := f.members.At(id)
		c.first = m.next
		m.next = f.freeMembers
		f.freeMembers = id
	}
}

// appendMembers appends the stamps of a crowd that are rivals of an access of some class. A plain write closes the crowd.
// rewritesValue says that a write of the same value came before, which no barrier orders with the access.
func (f *follower) appendMembers(stamps []uint64, c *crowd, by class, rewritesValue bool) []uint64 {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.latest == 0 && !rewritesValue {
		return stamps
	}
	for id := c.first; id != 0; id = f.members.At(id).next {
		stamps = append(stamps, f.members.At(id).stamp)
	}
	if by == plainWrite {
		c.setLatest(0)
	}
	return stamps
}
