package report

import "clinic/internal/finding"

// Locate gives a finding's frames the files that Report would, and says whether it is suppressed. It reports nothing.
func (r *Reporter) Locate(f *finding.Finding, programSource string) (suppressed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finder.Locate(f, programSource)
	return r.rules.Covers(f)
}
