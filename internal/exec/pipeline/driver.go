package pipeline

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
)

// All stands for every pass in Driver.PrintAfter.
const All = "all"

// A Driver runs the passes. Its zero value does nothing else. It is safe for concurrent use if its Output is.
type Driver struct {
	// Verify checks the IR after every pass. It is meant for tests.
	Verify bool
	// PrintAfter names the passes whose results are printed.
	PrintAfter []string
	// Time prints how long each pass took.
	Time bool
	// Output gets what is printed, in one write for each pass.
	Output io.Writer
}

// CheckNames returns an error if a name in a value for Driver.PrintAfter is that of no pass.
func CheckNames(names []string) error {
	for _, name := range names {
		if known := Names(); name != All && !slices.Contains(known, name) {
			return fmt.Errorf("there is no pass %q; choose %s, or some of %s", name, All, strings.Join(known, ","))
		}
	}
	return nil
}

func (d *Driver) runStage(passes []pass, u *unit) error {
	for _, p := range passes {
		if p.when != nil && !p.when(u) {
			continue
		}
		if err := d.runPass(p.name, u.kernel, func() error { return p.run(u) }, u.result); err != nil {
			return err
		}
	}
	return nil
}

// runPass does the work of one pass. It calls result only if it has to verify or print that.
// The pass's own error is returned as it is, since it is meant for the user.
func (d *Driver) runPass(name, kernel string, work func() error, result func() any) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.FromPanic(cause)
			if _, isLimit := cause.(fault.LimitError); !isLimit {
				err = fmt.Errorf("in %s: %w", describe(name, kernel), err)
			}
		}
	}()
	started := time.Now()
	if err := work(); err != nil {
		return err
	}
	if d.Time {
		milliseconds := float64(time.Since(started)) / float64(time.Millisecond)
		_, _ = fmt.Fprintf(d.Output, "; %10.3f ms  %s\n", milliseconds, describe(name, kernel))
	}
	if slices.Contains(d.PrintAfter, name) || slices.Contains(d.PrintAfter, All) {
		_, _ = fmt.Fprintf(d.Output, "; after %s\n%s\n", describe(name, kernel), text(result()))
	}
	if !d.Verify {
		return nil
	}
	for _, f := range functionsOf(result()) {
		if err := ir.Verify(f); err != nil {
			return fmt.Errorf("the IR is broken after %s: %w", describe(name, kernel), err)
		}
	}
	return nil
}

func describe(pass, kernel string) string {
	if kernel == "" {
		return "pass " + pass
	}
	return fmt.Sprintf("pass %s on kernel '%s'", pass, kernel)
}

// functionsOf returns the IR in the result of a pass. The prover's facts and the JIT's later forms have none.
func functionsOf(result any) []*ir.Function {
	switch r := result.(type) {
	case *ir.Function:
		return []*ir.Function{r}
	case *ir.Module:
		return r.Functions
	}
	return nil
}

func text(result any) string {
	if functions := functionsOf(result); functions != nil {
		return ir.Format{Positions: true}.Text(functions...)
	}
	return fmt.Sprintf("%+v", result)
}
