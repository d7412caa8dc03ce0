package cl

import (
	"fmt"

	"clinic/internal/core/finding"
)

// A selection remembers whether --kernels has chosen any kernel that was launched. If not, there is a warning at the
// end, as a misspelt name would otherwise turn every check off in silence.
type selection struct {
	chose, skipped bool
	firstSkipped   finding.HostCall
}

func (s *selection) note(checked bool, launch finding.HostCall) {
	if !checked && !s.skipped {
		s.skipped = true
		s.firstSkipped = launch
	}
	s.chose = s.chose || checked
}

func (p *Platform) reportEmptySelection() {
	if s := &p.selection; s.skipped && !s.chose {
		p.Reporter.Report(finding.Finding{
			Kind: finding.APIMisuse, Severity: finding.Warning, HostStack: stackOf(s.firstSkipped),
			Message: fmt.Sprintf("--kernels '%v' matches no kernel that this process launched, so none was checked",
				p.Options.Kernels),
		}, "")
	}
}
