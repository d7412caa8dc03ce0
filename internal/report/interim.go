package report

import (
	"fmt"
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// ReportInterim takes all findings so far of a kernel's launch that is still running, in place of those of the last call.
// They are printed, and stand in the reports until WithdrawInterim. So a run that is killed in an endless launch has them.
func (r *Reporter) ReportInterim(kernel string, findings []finding.Finding, programSource string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var unknown []entry
	for _, f := range findings {
		f, id := r.identify(f, programSource)
		if _, known := r.index[id]; !known {
			unknown = append(unknown, entry{Time: time.Now(), Finding: f, Suppressed: id.suppressed})
		}
	}
	r.replaceInterim(unknown)

	announced := false
	for _, e := range unknown {
		if e.Suppressed || !r.claimSite(e.Finding.Site()) {
			continue
		}
		if !announced {
			r.note(fmt.Sprintf("kernel '%s' is still running; this is what it has shown so far", kernel))
			announced = true
		}
		r.printFinding(&e.Finding)
	}
}

// WithdrawInterim is called when the launch has ended, and its final findings are about to be reported.
func (r *Reporter) WithdrawInterim() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replaceInterim(nil)
}

func (r *Reporter) replaceInterim(findings []entry) {
	if len(findings) == 0 && !r.hasInterim {
		return
	}
	r.hasInterim = len(findings) > 0
	r.record(entry{ReplacesInterim: true, Interim: findings})
}

// resolveInterim returns the entries of one process, with the interim findings that still stand as ordinary ones.
func resolveInterim(entries []entry) []entry {
	var final, interim []entry
	for _, e := range entries {
		if e.ReplacesInterim {
			interim = e.Interim
		} else {
			final = append(final, e)
		}
	}
	return slices.Concat(final, interim)
}
