package report

import (
	"fmt"
	"slices"
	"time"

	"clinic/internal/core/finding"
)

// ReportInterim takes all the findings so far of a launch that is still running. They replace those of the last call.
// They are printed, and are part of the reports until WithdrawInterim is called. That way a run that is killed during
// an endless launch does not lose them.
func (r *Reporter) ReportInterim(kernel string, findings []finding.Finding, programSource string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var unknown []entry
	for _, f := range findings {
		for _, s := range r.divide(&f, programSource) {
			if _, known := r.index[s.identity]; !known {
				e := r.entryOf(&s, s.variants, programSource)
				e.Time = time.Now()
				r.nameTest(&e, testOf(&f))
				unknown = append(unknown, e)
			}
		}
	}
	r.replaceInterim(unknown)

	announced := false
	for _, e := range unknown {
		if e.LeftOut != notLeftOut || !r.claimSite(e.Finding.Site()) {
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

// resolveInterim takes the entries of one process. It turns the latest interim findings, unless they were withdrawn,
// into ordinary entries, and drops the earlier ones.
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
