// Package compare runs each launch on a real driver too, and says who is to blame where the results differ.
package compare

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/capture"
)

// A comparer is the tool.
type comparer struct {
	env       *job.Environment
	tolerance options.Tolerance
	driver    *foreign.Driver
	against   string // the driver's name in messages
	programs  map[*job.Program]*program
	tally     struct{ same, close, different, skipped int }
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

// Run gives the program clinic's results, whatever the driver does.
func (c *comparer) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	if j.Unchecked {
		c.tally.skipped++
		return next(j)
	}
	t := &trial{comparer: c, job: j, subject: c.subjectOf(j)}
	if t.subject.givenUp != nil {
		c.leaveOut(j, t.subject.givenUp)
		return next(j)
	}
	t.inputs, _ = capture.Take(j, math.MaxUint64)
	started := time.Now()
	result, err := next(j)
	if err != nil {
		return result, err
	}
	t.result, t.elapsed = result, time.Since(started)
	switch err := t.run(); {
	case err != nil:
		c.leaveOut(j, err)
	case len(t.mismatches) > 0:
		c.tally.different++
	case t.tolerated:
		c.tally.close++
	default:
		c.tally.same++
	}
	result.Findings = append(result.Findings, t.mismatches...)
	return result, nil
}

func (c *comparer) leaveOut(j *job.Job, why error) {
	c.tally.skipped++
	if _, expected := errors.AsType[*skip](why); expected {
		c.env.Reporter.Note(fmt.Sprintf("a launch of '%s' is not compared: %v", j.Kernel.Name, why))
	} else if !errors.Is(why, errInterrupted) && !errors.Is(why, errNotBuilt) {
		c.env.Reporter.Failure(fmt.Errorf("comparing a launch of '%s': %w", j.Kernel.Name, why))
	}
}

// Close may be called while a launch is still being compared, so it leaves the programs alone.
func (c *comparer) Close() {
	var parts []string
	for _, part := range []struct {
		count int
		text  string
	}{{c.tally.same, "the same"}, {c.tally.close, "within the tolerance"}, {c.tally.different, "different"}, {c.tally.skipped, "not compared"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.text))
		}
	}
	if len(parts) > 0 {
		c.env.Reporter.Note(fmt.Sprintf("launches on %s: %s", c.against, strings.Join(parts, ", ")))
	}
	c.driver.Close()
}

// undefines returns the first finding that leaves a launch's results undefined, or nil.
func undefines(findings []finding.Finding) *finding.Finding {
	for i, f := range findings {
		if f.Severity == finding.Error && f.Kind != finding.NaN {
			return &findings[i]
		}
	}
	return nil
}
