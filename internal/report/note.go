package report

import "clinic/internal/finding"

// Note tells the user something that is no finding. The whole run prints each message once.
func (r *Reporter) Note(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.claim(message) {
		r.print(r.printer.Headline(finding.Frame{}, "note", message))
	}
}
