package capture

import (
	"path/filepath"
	"slices"

	"clinic/internal/core/finding"
)

// A callNumber is an index into Snapshot.Calls, counted from 1. Zero stands for an unknown call.
type callNumber uint32

// A call is a finding.HostCall that can be stored.
type call struct {
	Name   string        `json:"function"`
	Frames finding.Stack `json:"stack"`

	// live is the host's own call, or nil in one that was read from a file. Looking up its source lines takes time,
	// so Name and Frames are filled in only when the snapshot is saved.
	live finding.HostCall
}

func (c *call) Function() string     { return c.Name }
func (c *call) Stack() finding.Stack { return c.Frames }

// number returns the number of a call, which may be nil. It adds the call to the snapshot if it is new.
func (s *Snapshot) number(live finding.HostCall) callNumber {
	if live != nil && s.calls[live] == 0 {
		s.Calls = append(s.Calls, &call{live: live})
		s.calls[live] = callNumber(len(s.Calls))
	}
	return s.calls[live]
}

func (s *Snapshot) call(number callNumber) finding.HostCall {
	switch {
	case number == 0:
		return nil
	case s.Calls[number-1].live != nil:
		return s.Calls[number-1].live
	}
	return s.Calls[number-1]
}

// resolveCalls looks up the name and the stack of each call, so that they can be saved.
func (s *Snapshot) resolveCalls() {
	for _, c := range s.Calls {
		c.Name = c.live.Function()
		c.Frames = slices.Clone(c.live.Stack())
		for i := range c.Frames {
			frame := &c.Frames[i]
			_, frame.Module = filepath.Split(frame.Module) // its directory means nothing on another machine
		}
	}
}
