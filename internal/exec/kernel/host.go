package kernel

import (
	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/check/race"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
	"clinic/internal/exec/objects"
	"clinic/internal/exec/threads"
)

// A Host is the engine.Host of one thread of a launch. It keeps what the thread prints and finds until Commit.
type Host struct {
	check.Log
	launch   *Bound
	listener Listener // may be nil
	output   []printed
	finder   objects.Finder
	probes   probeCounters
}

// A Listener lets a tool receive notices that it has added to a kernel. It has the arguments of engine.Host.Notify, and
// returns false for a notice that is to be handled as usual. It does not get all the notices that repeat a finding.
type Listener func(notify *ir.Value, item engine.Item, args []uint64) (handled bool)

// NewHost returns a host for groups that a tool runs by itself.
func (bound *Bound) NewHost() *Host { return bound.initHost(new(Host)) }

// threadHost returns a host for a thread of the launch. A host is large and most launches have one thread,
// so the first is a part of the Bound, and is reused with it.
func (bound *Bound) threadHost() threads.Host {
	if bound.firstHostTaken.Swap(true) {
		return bound.NewHost()
	}
	bound.firstHost = Host{}
	return bound.initHost(&bound.firstHost)
}

func (bound *Bound) initHost(h *Host) *Host {
	h.launch = bound
	h.Info = &bound.Info
	if bound.Listen != nil {
		h.listener = bound.Listen()
	}
	return h
}

// Notify implements engine.Host.
func (h *Host) Notify(notify *ir.Value, item engine.Item, args []uint64) {
	if h.listener != nil && h.listener(notify, item, args) {
		return
	}
	switch notify.Notice().Topic {
	case prove.RehearsalTopic.Topic:
		h.suspect(prove.RehearsalTopic.Args(args).Shadow)
	case race.ConflictTopic.Topic:
		h.suspect(race.ConflictTopic.Args(args).Object)
		h.Log.Notify(notify, item, args)
	case opt.CoverageTopic.Topic:
		h.probes.route(notify).Deliver(item, args)
	case builtins.PrintfTopic.Topic:
		h.output = h.launch.printing.add(h.output, notify, item, args)
	default:
		h.Log.Notify(notify, item, args)
	}
}

// Route implements engine.Router. The notices that Notify would only hand to the log go there directly.
func (h *Host) Route(notify *ir.Value) engine.Route {
	if opt.CoverageTopic.Matches(notify) {
		return h.probes.route(notify)
	}
	var route engine.Route
	if h.Takes(notify) && h.launch.suspects == nil { // a rehearsal must see each notice
		route = h.Log.Route(notify)
	}
	if route.Deliver == nil || h.listener != nil {
		route.Deliver = func(item engine.Item, args []uint64) { h.Notify(notify, item, args) }
	}
	return route
}

// suspect notes, during a rehearsal, that an object has had a race, or that a shadow has given a prove.RehearsalTopic.
func (h *Host) suspect(object ir.ObjectArg) {
	if suspects := h.launch.suspects; int(object) < len(suspects) {
		suspects[object] = true
	}
}

// Find implements engine.Host.
func (h *Host) Find(address uint64) uint32 { return h.finder.Find(&h.launch.Table, address) }

// Commit makes what the thread has printed and found a part of the launch. The host must not be used afterwards.
func (h *Host) Commit() {
	bound := h.launch
	bound.mutex.Lock()
	defer bound.mutex.Unlock()
	bound.Log.Merge(&h.Log)
	bound.output = append(bound.output, h.output...)
	bound.coverage = h.probes.addTo(bound.coverage)
}

// AddSummary takes notices that were summed up elsewhere, as on a vendor's device.
func (bound *Bound) AddSummary(s check.Summary) {
	if builtins.PrintfTopic.Matches(s.Notify) {
		bound.output = bound.printing.add(bound.output, s.Notify, s.First, s.Args)
	} else {
		bound.Log.Add(s)
	}
}
