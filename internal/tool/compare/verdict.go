package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/check/influence"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/tool/capture"
)

// An explanation is a verdict with the reason for it.
type explanation struct {
	verdict finding.Verdict
	reason  string
	cause   *finding.Finding // the finding that shows the kernel's bug, if there is one
}

func mayVary(reason string) explanation { return explanation{verdict: finding.MayVary, reason: reason} }

// bug blames a finding in the kernel. The condition, which may be empty, says in which variant it occurs.
func bug(cause *finding.Finding, condition string) explanation {
	return explanation{finding.KernelBug, strings.TrimSpace(cause.Message + " " + condition), cause}
}

var (
	suspect = explanation{
		verdict: finding.DriverSuspect,
		reason:  "the kernel passes every check, and nothing that OpenCL leaves open explains it",
	}
	rounding     = mayVary("what OpenCL leaves open in the kernel's arithmetic can make that much difference")
	atomicsOrder = mayVary("it depends on the order of atomic operations")
)

// explainMemory reports differences in memory, each with a verdict. Those within the tolerance are dropped first. Then
// each possible cause in turn removes from left the differences that it accounts for, and reports them. The driver is
// suspect for what is left at the end.
func (c *comparison) explainMemory(left differences) error {
	c.tolerate(&left, alwaysAllowed)
	if c.tolerance != (options.Tolerance{Auto: true}) {
		c.tolerate(&left, meets(c.tolerance))
	}
	causes := []func(*differences) error{
		c.byRounding, c.byPadding, c.byBugs, c.byAtomics, c.byAddresses, c.byVariants,
	}
	for _, explain := range causes {
		if len(left) == 0 {
			return nil
		}
		if err := explain(&left); err != nil {
			return err
		}
	}
	return c.reportDifferences(left, suspect)
}

// tolerate drops the differences that pass a test, and notes if there were any.
func (c *comparison) tolerate(all *differences, test func(*region, scalar) bool) {
	if dropped := all.take(test); len(dropped) > 0 {
		c.tolerated = true
	}
}

// byRounding takes the differences that rounding errors can cause. It reports those that are not negligible.
func (c *comparison) byRounding(left *differences) error {
	taken, err := c.takeRounding(left)
	if err != nil {
		return err
	}
	if c.tolerance.Auto {
		c.tolerate(&taken, isNegligible())
	}
	return c.reportDifferences(taken, rounding)
}

// everyCheck includes the checks that run only on request.
const everyCheck = options.AllChecks | options.OptionalChecks

// findings returns what every check says of the launch, whichever of them the user has chosen.
func (c *comparison) findings() ([]finding.Finding, error) {
	if c.env.Options.Checks == everyCheck && c.env.Options.On == "" {
		return c.result.Findings, nil
	}
	if c.checked == nil {
		k, err := c.load(config{})
		if err != nil {
			return nil, err
		}
		result, err := c.rerun(k, nil, nil)
		if err != nil {
			return nil, err
		}
		c.checked = &result
	}
	return c.checked.Findings, nil
}

// anyBug looks for a bug that leaves all of the launch's results undefined: an error among its findings, or arguments
// that share memory though their qualifiers forbid it.
func (c *comparison) anyBug(findings []finding.Finding) (r explanation, found bool) {
	if cause := firstUndefined(findings); cause != nil {
		return bug(cause, ""), true
	}
	for a, b := range c.aliases {
		if a.IsRestrict() || b.IsRestrict() || a.Space == ir.Constant {
			reason := fmt.Sprintf("'%s' is written and shares memory with '%s', "+
				"though restrict or __constant rules that out", b.Name, a.Name)
			return explanation{verdict: finding.KernelBug, reason: reason}, true
		}
		if a.Kind == ir.ImageParam && b.Kind == ir.ImageParam && a.Access != b.Access {
			reason := fmt.Sprintf("'%s' and '%s' are one image, with different access qualifiers", b.Name, a.Name)
			return explanation{verdict: finding.KernelBug, reason: reason}, true
		}
	}
	return explanation{}, false
}

// reaches returns a test for the regions that overlap the memory of a parameter in a reach.
func (c *comparison) reaches(reach influence.Reach) func(*region) bool {
	return func(r *region) bool {
		return slices.ContainsFunc(c.bindings, func(b *binding) bool {
			return reach.Params[b.Index] && b.object == r.object && b.Overlaps(r.Range)
		})
	}
}

// byBugs takes the differences that a bug in the kernel explains. For each buffer it prefers a finding whose line can
// influence that buffer: first an error, and then a warning such as an overflow. An error also explains all other
// buffers, as it leaves the whole launch undefined. A warning does not.
func (c *comparison) byBugs(left *differences) error {
	findings, err := c.findings()
	if err != nil {
		return err
	}
	for _, isCause := range []func(finding.Finding) bool{leavesUndefined, leavesValueUndefined} {
		for i, f := range findings {
			if isCause(f) {
				taken := left.takeRegions(c.reaches(influence.ReachOfLine(c.job.Kernel.Function(), f.Place())))
				err = errors.Join(err, c.reportDifferences(taken, bug(&findings[i], "")))
			}
		}
	}
	if r, found := c.anyBug(findings); found {
		err = errors.Join(err, c.reportDifferences(*left, r))
		*left = nil
	}
	return err
}

// reachOfOrder returns what depends on the order of atomic operations. With one work-item, nothing does.
func (c *comparison) reachOfOrder() influence.Reach {
	if c.inputs.Grid.GroupCount()*c.inputs.Grid.GroupSize() == 1 {
		return influence.Reach{}
	}
	return influence.ReachOfOrder(c.job.Kernel.Function())
}

// byAtomics takes the differences in buffers that depend on the order of atomic operations.
func (c *comparison) byAtomics(left *differences) error {
	return c.reportDifferences(left.takeRegions(c.reaches(c.reachOfOrder())), atomicsOrder)
}

// byAddresses takes the differences that depend on addresses: values that change when the memory is moved, and buffers
// that an address can influence. It also catches whatever else makes two runs on clinic differ.
func (c *comparison) byAddresses(left *differences) error {
	var taken differences
	takeChanged := func(r *capture.Replay) { taken = left.take(variesIn(r)) }
	if _, err := c.rerun(c.job.Kernel, relocate, takeChanged); err != nil {
		return err
	}
	taken.merge(left.takeRegions(c.reaches(influence.ReachOfAddresses(c.job.Kernel.Function()))))
	return c.reportDifferences(taken, mayVary("it depends on the address of something in memory"))
}

// explainLaunch explains something that concerns the launch as a whole, such as a crash. A bug in the kernel comes
// first. Next is the caller's own explanation, if that has a verdict, and then the variants. Failing those, the driver
// is suspect.
func (c *comparison) explainLaunch(likely explanation) (explanation, error) {
	findings, err := c.findings()
	if r, found := c.anyBug(findings); found || err != nil {
		return r, err
	}
	if likely.verdict != "" {
		return likely, nil
	}
	variants, err := c.variants()
	if err != nil {
		return explanation{}, err
	}
	for _, v := range variants {
		switch cause, unknown, err := c.runVariant(v, nil); {
		case err != nil:
			return explanation{}, err
		case unknown:
			return mayVary(v.reason), nil
		case cause != nil:
			return bug(cause, v.condition), nil
		}
	}
	return suspect, nil
}

// leavesValueUndefined reports whether a finding, even as a warning, leaves the values of its line undefined. That is
// so for all but a few kinds. The warnings about races are for equal values, or for order that atomic operations give.
func leavesValueUndefined(f finding.Finding) bool {
	return !slices.Contains([]finding.Kind{finding.NaN, finding.DataRace, finding.DeviceLimit}, f.Kind)
}

func isOverflow(f finding.Finding) bool { return f.Kind == finding.Overflow }
