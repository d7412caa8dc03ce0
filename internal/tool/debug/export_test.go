package debug

// NotedGroups returns how many groups of the stopped launch the probe has left to the interpreter, other than for
// their counts of hits.
func (s *Service) NotedGroups() int { return len(s.current.probed.groups) }
