package offload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/check"
	"clinic/internal/core/finding"
	"clinic/internal/exec/clsource"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
)

// explain turns an error of the device's, as opposed to one of clinic's own, into a finding. The kernel may be nil.
func (t *tool) explain(err error, k *kernel.Kernel) (f finding.Finding, explained bool) {
	if err == nil {
		return f, false
	}
	name := t.driver.Facts.Name
	subject := "a transfer"
	f = finding.Finding{Kind: finding.Mismatch, Severity: finding.Error, Count: 1}
	if k != nil {
		f.Kernel = k.Name
		f.Stack = check.Stack(k.Pos)
		subject = fmt.Sprintf("kernel '%s'", k.Name)
	}
	if unsupported, ok := errors.AsType[*clsource.UnsupportedError](err); ok {
		f.Kind = finding.DeviceLimit
		f.Message = fmt.Sprintf("%s cannot run on %s: %s", subject, name, unsupported.Reason)
		f.Stack = check.Stack(cmp.Or(unsupported.Pos, k.Pos))
		f.Hint = "it can be checked without --on"
		return f, true
	}
	var details []string
	var log string
	failure, failed := errors.AsType[*foreign.Failure](err)
	switch {
	case failed:
		f.Message = fmt.Sprintf("%s failed on %s: %v", subject, name, failure)
		f.Hint = "run without --on, where every check is on: if that finds nothing, suspect the driver"
		if failure.Cause != foreign.Crashed {
			f.Kind = finding.Hang
			f.Message = fmt.Sprintf("%s was stopped before its end on %s: %v", subject, name, failure)
		}
		details = append(details, "what kernels had written, and the host had not read yet, is lost")
		log = failure.Log
	case errors.As(err, new(*foreign.Refusal)), errors.Is(err, clsource.ErrCorrupt):
		var message string
		message, log, _ = strings.Cut(err.Error(), ":\n")
		f.Kind = finding.DeviceLimit
		f.Message = fmt.Sprintf("%s cannot run on %s: %s", subject, name, message)
	default:
		return f, false
	}
	if len(t.queued) > 1 {
		names := strings.Join(slices.Compact(slices.Sorted(slices.Values(t.queued))), "', '")
		const format = "any of the last %d launches, of '%s', may be the cause; with --timeout each is awaited"
		details = append(details, fmt.Sprintf(format, len(t.queued), names))
	}
	log = strings.TrimSpace(log)
	if log != "" {
		details = append(details, "the driver said: "+log)
	}
	f.Detail = strings.Join(details, "; ")
	t.queued = nil
	return f, true
}

// report passes on an error that arose outside a launch, as in a transfer. It does nothing if the error is nil.
func (t *tool) report(err error) {
	if f, explained := t.explain(err, nil); explained {
		t.Reporter.Report(f, "")
	} else if err != nil {
		t.Reporter.Failure(err)
	}
}
