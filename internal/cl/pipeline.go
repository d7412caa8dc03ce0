package cl

// leadsIntoLaunch reports whether the host has no handle on a command, and a launch that is not timed waits for it alone.
// Nobody can then tell when it ends, other than by what follows.
func (e *Event) leadsIntoLaunch() bool {
	if e.References > 0 || len(e.callbacks) > 0 || e.awaited || len(e.followers) != 1 {
		return false
	}
	next := e.followers[0].event
	_, launches := next.work.(*launch)
	return launches && next.blockers == 1 && !next.doomed && !next.profiled()
}
