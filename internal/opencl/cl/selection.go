package cl

import (
	"fmt"

	"clinic/internal/core/finding"
)

// A selection remembers what --kernels has chosen, as a misspelt name would turn every check off in silence.
type selection struct {
	chose, skipped bool
	firstSkipped   finding.HostCall
}

func (s *selection) note(checked bool, launch finding.HostCall) {
	if !checked && !s.skipped {
		s.skipped, s.firstSkipped = true, launch
	}
	s.chose = s.chose || checked
}

func (p *Platform) reportEmptySelection() {
	if s := &p.selection; s.skipped && !s.chose {
		p.Reporter.Report(finding.Finding{
			Kind: finding.APIMisuse, Severity: finding.Warning, HostStack: stackOf(s.firstSkipped),
			Message: fmt.Sprintf("--kernels '%v' matches no kernel that this process launched, so none was checked", p.Options.Kernels),
		}, "")
	}
}
