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
	name, subject := t.driver.Facts.Name, "a transfer"
	f = finding.Finding{Kind: finding.Mismatch, Severity: finding.Error, Count: 1}
	if k != nil {
		f.Kernel, f.Stack, subject = k.Name, check.Stack(k.Pos), fmt.Sprintf("kernel '%s'", k.Name)
	}
	if unsupported, ok := errors.AsType[*clsource.UnsupportedError](err); ok {
		f.Kind, f.Message = finding.DeviceLimit, fmt.Sprintf("%s cannot run on %s: %s", subject, name, unsupported.Reason)
		f.Stack, f.Hint = check.Stack(cmp.Or(unsupported.Pos, k.Pos)), "it can be checked without --on"
		return f, true
	}
	var details []string
	var log string
	switch failure, failed := errors.AsType[*foreign.Failure](err); {
	case failed:
		f.Message = fmt.Sprintf("%s failed on %s: %v", subject, name, failure)
		f.Hint = "run without --on, where every check is on: if that finds nothing, suspect the driver"
		if failure.Cause != foreign.Crashed {
			f.Kind, f.Message = finding.Hang, fmt.Sprintf("%s was stopped before its end on %s: %v", subject, name, failure)
		}
		details = append(details, "what kernels had written, and the host had not read yet, is lost")
		log = failure.Log
	case errors.As(err, new(*foreign.Refusal)), errors.Is(err, clsource.ErrCorrupt):
		var message string
		message, log, _ = strings.Cut(err.Error(), ":\n")
		f.Kind, f.Message = finding.DeviceLimit, fmt.Sprintf("%s cannot run on %s: %s", subject, name, message)
	default:
		return f, false
	}
	if len(t.queued) > 1 {
		names := strings.Join(slices.Compact(slices.Sorted(slices.Values(t.queued))), "', '")
		details = append(details, fmt.Sprintf("any of the last %d launches, of '%s', may be the cause; with --timeout each is awaited", len(t.queued), names))
	}
	if log = strings.TrimSpace(log); log != "" {
		details = append(details, "the driver said: "+log)
	}
	f.Detail, t.queued = strings.Join(details, "; "), nil
	return f, true
}

// report tells of an error, if any, that no launch can return.
func (t *tool) report(err error) {
	if f, explained := t.explain(err, nil); explained {
		t.Reporter.Report(f, "")
	} else if err != nil {
		t.Reporter.Failure(err)
	}
}
