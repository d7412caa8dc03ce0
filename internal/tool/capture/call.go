package capture

import (
	"path/filepath"
	"slices"

	"clinic/internal/core/finding"
)

// A callNumber counts the calls of a snapshot from 1. Zero stands for an unknown one.
type callNumber uint32

// A call is a finding.HostCall that can be stored.
type call struct {
	Name   string        `json:"function"`
	Frames finding.Stack `json:"stack"`

	live finding.HostCall // until it is stored, as looking up its lines takes time
}

func (c *call) Function() string     { return c.Name }
func (c *call) Stack() finding.Stack { return c.Frames }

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

func (s *Snapshot) resolveCalls() {
	for _, c := range s.Calls {
		c.Name, c.Frames = c.live.Function(), slices.Clone(c.live.Stack())
		for i := range c.Frames {
			_, c.Frames[i].Module = filepath.Split(c.Frames[i].Module) // its directory means nothing elsewhere
		}
	}
}
