package check

import (
	"cmp"
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/opt"
)

// A Suite is some checks in the order of their passes.
type Suite struct {
	checks   []*Check
	filter   Filter
	handlers []handler // by the index of a topic
}

// A Filter returns the tallies of a launch that deserve a finding. It keeps their order.
type Filter func(info *LaunchInfo, tallies []*Tally) []*Tally

// A handler is what takes the notices of one topic. One of its fields is set.
type handler struct {
	rule     *Rule
	listener *Listener
}

// NewSuite returns an error if the checks are not in the order of their phases, or if two take the same topic.
func NewSuite(checks []*Check, filter Filter) (*Suite, error) {
	s := &Suite{checks: checks, filter: filter}
	var err error
	for i, c := range checks {
		if i > 0 && c.Phase < checks[i-1].Phase {
			return nil, fmt.Errorf("the check %q must come before %q, whose phase is later", c.Name, checks[i-1].Name)
		}
		for _, rule := range c.Rules {
			err = cmp.Or(err, s.handle(rule.Topic, handler{rule: &rule}))
		}
		for _, listener := range c.Listeners {
			err = cmp.Or(err, s.handle(listener.Topic, handler{listener: &listener}))
		}
	}
	return s, err
}

func (s *Suite) handle(topic *ir.Topic, h handler) error {
	for len(s.handlers) <= topic.Index() {
		s.handlers = append(s.handlers, handler{})
	}
	if s.handlers[topic.Index()] != (handler{}) {
		return fmt.Errorf("the topic %q has two rules or listeners", topic.Name())
	}
	s.handlers[topic.Index()] = h
	return nil
}

func (s *Suite) handles(topic *ir.Topic) bool {
	return topic.Index() < len(s.handlers) && s.handlers[topic.Index()] != handler{}
}

// handlerOf panics if a check gives notices for which it has neither a rule nor a listener.
func (s *Suite) handlerOf(topic *ir.Topic) handler {
	if !s.handles(topic) {
		panic(fmt.Sprintf("no check has a rule or a listener for the topic %q", topic.Name()))
	}
	return s.handlers[topic.Index()]
}

// Inserted says which checks a kernel has, and holds what their passes have learnt of it for their rules.
type Inserted struct {
	Options
	// Source is the kernel without the checks. It must not be changed.
	Source *ir.Function
	Store  Store

	suite Suite
}

// Insert returns a copy of a kernel in object form, with checks. Nothing may have removed, merged or moved an
// access before: findings are about the source, not about what an optimiser left of it.
func (s *Suite) Insert(source *ir.Function, o Options) (*ir.Function, *Inserted) {
	f, inserted := s.Begin(source, o)
	for _, c := range s.checks {
		inserted.Insert(c, f)
	}
	return f, inserted
}

// Begin is the first step of Insert, for a driver that runs each pass by itself. It returns a copy of the kernel that
// has no check yet. The caller must then call [Inserted.Insert] for each check of the suite, in order.
func (s *Suite) Begin(source *ir.Function, o Options) (*ir.Function, *Inserted) {
	return source.Clone(), &Inserted{Options: o, Source: source.WithoutMarks(), suite: *s}
}

// Insert runs the pass of one check on f, or silences the check if the options do not ask for it.
func (i *Inserted) Insert(c *Check, f *ir.Function) {
	switch {
	case !c.Enabled(i.Options):
		Silence(f, c.Adopts...)
	case c.Insert != nil:
		f.Sort()
		c.Insert(f, i)
		i.addDirectories(f)
	}
}

// Silence gives the notices of some topics a false condition, so that simplification removes them.
func Silence(f *ir.Function, topics ...*ir.Topic) {
	if len(topics) == 0 {
		return
	}
	for v := range f.Values {
		if v.Op == ir.Notify && slices.Contains(topics, v.Notice().Topic) {
			v.Args[0] = f.Bool(false)
		}
	}
}

// Expand completes the checks in a kernel that is about to run, and simplifies it.
func (i *Inserted) Expand(f *ir.Function) { i.expand(f, false) }

// ExpandEvenly is Expand without short cuts, so that what other groups have left in the shadows does not
// change how many instructions a work-item executes. A debugger measures time in those.
func (i *Inserted) ExpandEvenly(f *ir.Function) { i.expand(f, true) }

func (i *Inserted) expand(f *ir.Function, evenly bool) {
	opt.Simplify(f)
	for _, c := range i.suite.checks {
		if c.Expand != nil && c.Enabled(i.Options) && c.Expand(f, i, evenly) {
			opt.Simplify(f)
		}
	}
}

// IsBarrier reports whether v is an ir.Barrier.
func IsBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }
