package check

import (
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
)

// LostOutput returns the finding for a launch that printed more than limit bytes, from the call at pos on.
func (l *Log) LostOutput(pos *ir.Pos, limit int) finding.Finding {
	return finding.Finding{
		Kind: finding.DeviceLimit, Severity: finding.Warning, Kernel: l.Info.Kernel, Count: 1, Stack: Stack(pos),
		Message: fmt.Sprintf("kernel '%s' prints more than %d MiB in one launch, and the rest is left out",
			l.Info.Kernel, limit>>20),
		Hint: "print from fewer work-items",
	}
}
