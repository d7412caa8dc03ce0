package interp

import "math/bits"

// A Stepper gives turns to the wavefronts of its group as a runner does, but it cannot let other groups run.

// endTurn is called after a wavefront has executed the last instruction of a block. If that was a Yield at which it has
// paused, its lanes go on to their next instruction, but it runs again only in the next turn.
func (s *Stepper) endTurn(w *steppedWavefront) {
	if w.paused() {
		s.pauses = append(s.pauses, w.describePause())
		w.resting = true
		w.resume()
	}
}

// nextTurn is called when all wavefronts rest, wait or have ended, and some rest. It lets those go on,
// and returns false if they would only repeat their last turn.
func (s *Stepper) nextTurn() bool {
	s.stuck = s.yields.Idle(s.lastPauses, s.pauses, uint64(len(s.localIDs)))
	s.lastPauses = s.pauses
	s.pauses = nil
	for _, w := range s.wavefronts {
		w.resting = false
	}
	s.current = 0
	return !s.stuck
}

// Stuck reports whether Run has returned because the group waits for what none of its own work-items will do.
func (s *Stepper) Stuck() bool { return s.stuck }

// FirstWaiting returns the first work-item that waits in a loop, once the group is stuck.
func (s *Stepper) FirstWaiting() int {
	pause := s.lastPauses[0]
	return int(pause.First.Local) + bits.TrailingZeros64(pause.Lanes)
}

// ForgetLastTurn must be called if the user may have changed the group, which then counts as stuck only after
// another whole turn.
func (s *Stepper) ForgetLastTurn() { s.lastPauses = nil }
