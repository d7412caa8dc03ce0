// Package compare runs each launch on a real driver as well as on clinic, and explains where the results differ.
//
// A launch goes through these steps:
//
//  1. Its inputs are saved, and it runs on clinic. The program always gets those results.
//  2. Its arguments are laid out as buffers and images for the driver (layout.go), and it runs there (driver.go).
//  3. The two results are compared, scalar by scalar (differences.go).
//  4. The differences are explained (verdict.go). One possible cause after another takes the differences that it
//     accounts for, often by running the launch again on clinic with something changed: rounding errors, addresses,
//     macros or the size of a sub-group. The driver is suspect only for those that are left.
//  5. Each group of differences becomes a finding (report.go). If the driver is suspect, a C program that shows the
//     fault is written too (reproducer.go).
package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/capture"
)

// A comparer is the job.Tool that compares launches with one driver.
type comparer struct {
	env       *job.Environment
	tolerance options.Tolerance
	driver    *foreign.Driver
	against   string // the driver's name in messages
	programs  map[*job.Program]*program
	tally     struct{ same, close, different, skipped int } // counts the launches by outcome
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	o := &env.Options.Compare
	if o.Against == "" {
		return nil, nil
	}
	driver, err := foreign.Open(foreign.Config{Name: o.Against})
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	return &comparer{
		env: env, tolerance: o.Tolerance(), driver: driver, programs: map[*job.Program]*program{},
		against: strings.TrimSpace(driver.Facts.Platform + " " + driver.Facts.DriverVersion),
	}, nil
}

// A skip says why a launch cannot be compared.
type skip struct{ reason string }

func (s *skip) Error() string { return s.reason }

func skipf(format string, args ...any) error { return &skip{fmt.Sprintf(format, args...)} }

// These reasons to skip a launch need no notice.
var (
	errInterrupted = errors.New("the run was interrupted")
	errNotBuilt    = errors.New("a mismatch has said that the driver does not build the program")
)

// Run implements job.Tool. It returns clinic's results whatever the driver does, with a finding for each mismatch.
func (c *comparer) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	if j.Unchecked {
		c.tally.skipped++
		return next(j)
	}
	compared := &comparison{comparer: c, job: j, state: c.stateOf(j)}
	if compared.state.skipReason != nil {
		c.leaveOut(j, compared.state.skipReason)
		return next(j)
	}
	compared.inputs, _ = capture.Take(j, math.MaxUint64)
	started := time.Now()
	result, err := next(j)
	if err != nil {
		return result, err
	}
	compared.result = result
	compared.elapsed = time.Since(started)
	switch err := compared.run(); {
	case err != nil:
		c.leaveOut(j, err)
	case len(compared.mismatches) > 0:
		c.tally.different++
	case compared.tolerated:
		c.tally.close++
	default:
		c.tally.same++
	}
	result.Findings = append(result.Findings, compared.mismatches...)
	return result, nil
}

// leaveOut counts a launch as not compared, and tells the user why.
func (c *comparer) leaveOut(j *job.Job, why error) {
	c.tally.skipped++
	if _, expected := errors.AsType[*skip](why); expected {
		c.env.Reporter.Note(fmt.Sprintf("a launch of '%s' is not compared: %v", j.Kernel.Name, why))
	} else if !errors.Is(why, errInterrupted) && !errors.Is(why, errNotBuilt) {
		c.env.Reporter.Failure(fmt.Errorf("comparing a launch of '%s': %w", j.Kernel.Name, why))
	}
}

// Close implements job.Tool. It may be called while a launch is still being compared, so it does not release the
// programs.
func (c *comparer) Close() {
	var parts []string
	for _, part := range []struct {
		count int
		text  string
	}{
		{c.tally.same, "the same"},
		{c.tally.close, "within the tolerance"},
		{c.tally.different, "different"},
		{c.tally.skipped, "not compared"},
	} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.text))
		}
	}
	if len(parts) > 0 {
		c.env.Reporter.Note(fmt.Sprintf("launches on %s: %s", c.against, strings.Join(parts, ", ")))
	}
	c.driver.Close()
}

// firstUndefined returns the first finding that leaves a launch's results undefined, or nil.
func firstUndefined(findings []finding.Finding) *finding.Finding {
	if i := slices.IndexFunc(findings, leavesUndefined); i >= 0 {
		return &findings[i]
	}
	return nil
}

// leavesUndefined reports whether a finding makes the launch's results undefined. A NaN is well defined.
func leavesUndefined(f finding.Finding) bool {
	return f.Severity == finding.Error && f.Kind != finding.NaN
}
