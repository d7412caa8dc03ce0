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
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/capture"
)

// A ruling is a verdict with its grounds.
type ruling struct {
	verdict finding.Verdict
	reason  string
	cause   *finding.Finding // of a kernel's bug
}

func mayVary(reason string) ruling { return ruling{verdict: finding.MayVary, reason: reason} }

func bug(cause *finding.Finding, condition string) ruling {
	return ruling{finding.KernelBug, strings.TrimSpace(cause.Message + " " + condition), cause}
}

var (
	suspect      = ruling{verdict: finding.DriverSuspect, reason: "the kernel passes every check, and nothing that OpenCL leaves open explains it"}
	rounding     = mayVary("what OpenCL leaves open in the kernel's arithmetic can make that much difference")
	atomicsOrder = mayVary("it depends on the order of atomic operations")
)

// judgeMemory explains differences, first by what is nobody's fault. The driver is blamed for what is left at the end.
func (t *trial) judgeMemory(left differences) error {
	t.tolerated = len(left.take(alwaysAllowed)) > 0
	if t.tolerance != (options.Tolerance{Auto: true}) && len(left.take(meets(t.tolerance))) > 0 {
		t.tolerated = true
	}
	for _, explain := range []func(*differences) error{t.byRounding, t.byPadding, t.byBugs, t.byAtomics, t.byAddresses, t.byVariants} {
		if len(left) == 0 {
			return nil
		}
		if err := explain(&left); err != nil {
			return err
		}
	}
	return t.reportDifferences(left, suspect)
}

func (t *trial) byRounding(left *differences) error {
	taken, err := t.takeRounding(left)
	if err != nil {
		return err
	}
	if t.tolerance.Auto && len(taken.take(isNegligible())) > 0 {
		t.tolerated = true
	}
	return t.reportDifferences(taken, rounding)
}

// findings returns what all the checks say of the launch, even if the user has turned some off.
func (t *trial) findings() ([]finding.Finding, error) {
	if t.env.Options.Checks&options.AllChecks == options.AllChecks && t.env.Options.On == "" {
		return t.result.Findings, nil
	}
	if t.checked == nil {
		k, err := t.load(t.subject, form{})
		if err != nil {
			return nil, err
		}
		result, err := t.rerun(k, nil, nil)
		if err != nil {
			return nil, err
		}
		t.checked = &result
	}
	return t.checked.Findings, nil
}

// anyBug returns the ruling for a bug that leaves all of the launch undefined.
func (t *trial) anyBug(findings []finding.Finding) (r ruling, found bool) {
	if cause := undefines(findings); cause != nil {
		return bug(cause, ""), true
	}
	for a, b := range t.aliases {
		if strings.Contains(a.Qualifiers+b.Qualifiers, "restrict") || a.Space == ir.Constant {
			reason := fmt.Sprintf("'%s' is written and shares memory with '%s', though restrict or __constant rules that out", b.Name, a.Name)
			return ruling{verdict: finding.KernelBug, reason: reason}, true
		}
	}
	return ruling{}, false
}

// reaches is the test for the regions whose memory a reach may change.
func (t *trial) reaches(reach influence.Reach) func(*region) bool {
	return func(r *region) bool {
		return slices.ContainsFunc(t.bindings, func(b *binding) bool { return reach.Params[b.Index] && b.object == r.object && b.Overlaps(r.Range) })
	}
}

// byBugs prefers a finding whose line leads to the difference. An overflow explains only those, and an error anything.
func (t *trial) byBugs(left *differences) error {
	findings, err := t.findings()
	if err != nil {
		return err
	}
	for _, errorsFirst := range []bool{true, false} {
		for i, f := range findings {
			if errorsFirst && undefines(findings[i:i+1]) != nil || !errorsFirst && isOverflow(f) {
				taken := left.takeRegions(t.reaches(influence.ReachOfLine(t.job.Kernel.Function(), f.Place())))
				err = errors.Join(err, t.reportDifferences(taken, bug(&findings[i], "")))
			}
		}
	}
	if r, found := t.anyBug(findings); found {
		err, *left = errors.Join(err, t.reportDifferences(*left, r)), nil
	}
	return err
}

// order returns what depends on the order of atomic operations.
func (t *trial) order() influence.Reach {
	if t.inputs.Grid.GroupCount()*t.inputs.Grid.GroupSize() == 1 {
		return influence.Reach{}
	}
	return influence.ReachOfOrder(t.job.Kernel.Function())
}

func (t *trial) byAtomics(left *differences) error {
	return t.reportDifferences(left.takeRegions(t.reaches(t.order())), atomicsOrder)
}

// byAddresses also catches whatever else makes two runs on clinic differ.
func (t *trial) byAddresses(left *differences) error {
	var taken differences
	if _, err := t.rerun(t.job.Kernel, relocate, func(r *capture.Replay) { taken = left.take(variesIn(r)) }); err != nil {
		return err
	}
	taken.merge(left.takeRegions(t.reaches(influence.ReachOfAddresses(t.job.Kernel.Function()))))
	return t.reportDifferences(taken, mayVary("it depends on the address of something in memory"))
}

// A variant is a form that the kernel may have on the driver.
type variant struct {
	form
	condition string // "with sub-groups of 8"
	reason    string // why a result that it changes may vary
}

func (t *trial) variants() (variants []*variant, err error) {
	if v, err := t.macroVariant(); err != nil {
		return nil, err
	} else if v != nil {
		variants = append(variants, v)
	}
	for size := 64; size > 0 && t.job.Kernel.SubGroups; size /= 2 {
		if size != t.env.Device.WavefrontSize {
			variants = append(variants, &variant{form{wavefrontSize: size}, fmt.Sprintf("with sub-groups of %d", size), "it depends on the size of a sub-group"})
		}
	}
	return variants, nil
}

// try runs a variant, and returns its first error. Where clinic cannot run it to its end, there is no telling what it does.
func (t *trial) try(v *variant, inspect func(*capture.Replay)) (cause *finding.Finding, unknown bool, err error) {
	k, err := t.load(t.subject, v.form)
	if err != nil && v.macros != "" || err == nil && !slices.EqualFunc(k.Params, t.job.Kernel.Params, sameParam) {
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	result, err := t.rerun(k, nil, inspect)
	return undefines(result.Findings), result.Stopped, err
}

func sameParam(a, b *ir.Param) bool { return a.Kind == b.Kind && a.Size == b.Size }

func (t *trial) byVariants(left *differences) error {
	variants, err := t.variants()
	for i := 0; i < len(variants) && len(*left) > 0 && err == nil; i++ {
		var taken differences
		v, r := variants[i], mayVary(variants[i].reason)
		cause, unknown, tryErr := t.try(v, func(replay *capture.Replay) { taken = left.take(variesIn(replay)) })
		if tryErr != nil {
			return tryErr
		}
		if cause != nil && v.macros != "" { // of sub-groups, the driver's size is not known
			r = bug(cause, v.condition)
		}
		if unknown || r.cause != nil {
			taken.merge(*left)
			*left = nil
		}
		err = t.reportDifferences(taken, r)
	}
	return err
}

// judgeWhole gives the ruling on something that is not about particular values. Excuse, if it has a verdict, comes after the bugs.
func (t *trial) judgeWhole(excuse ruling) (ruling, error) {
	findings, err := t.findings()
	if r, found := t.anyBug(findings); found || err != nil {
		return r, err
	}
	if excuse.verdict != "" {
		return excuse, nil
	}
	variants, err := t.variants()
	if err != nil {
		return ruling{}, err
	}
	for _, v := range variants {
		switch cause, unknown, err := t.try(v, nil); {
		case err != nil:
			return ruling{}, err
		case unknown:
			return mayVary(v.reason), nil
		case cause != nil:
			return bug(cause, v.condition), nil
		}
	}
	return suspect, nil
}

// judgeFailure explains a launch that the driver did not finish.
func (t *trial) judgeFailure(problem error) error {
	failure, log, err := failureOf(problem)
	if err != nil {
		return err
	}
	message, excuse := fmt.Sprintf("'%s' crashes %s", t.subject.name, t.against), ruling{}
	switch {
	case failure == nil:
		message = fmt.Sprintf("'%s' fails on %s", t.subject.name, t.against)
	case failure.Cause == foreign.Hung:
		message, t.subject.givenUp = fmt.Sprintf("'%s' hangs on %s", t.subject.name, t.against), skipf("an earlier one hung")
		if t.order().Waits {
			excuse = mayVary("a loop depends on other work-items, and OpenCL does not promise that they run meanwhile")
		}
		if i := slices.IndexFunc(t.result.Findings, isOverflow); i >= 0 {
			excuse = bug(&t.result.Findings[i], "") // an optimiser may have removed the loop's test
		}
	}
	r, err := t.judgeWhole(excuse)
	if err == nil {
		t.reportEvent(message, problem.Error(), log, r, expectation{})
	}
	return err
}

// judgeBuild explains a program that the driver did not build.
func (t *trial) judgeBuild(problem error) error {
	failure, log, err := failureOf(problem)
	if err != nil {
		return err
	}
	r := ruling{verdict: finding.DriverSuspect, reason: "a compiler must end in order, whatever its input"}
	if failure == nil {
		reason, err := t.whyRejected()
		if err != nil {
			return err
		}
		if r.reason = "Clang builds it without a warning, with only the extensions that the driver claims"; reason != "" {
			r = mayVary(reason)
		}
	}
	detail, _, _ := strings.Cut(problem.Error(), ":\n")
	t.reportEvent(fmt.Sprintf("'%s' does not build on %s", t.subject.name, t.against), detail, log, r, expectation{})
	return nil
}

func isOverflow(f finding.Finding) bool { return f.Kind == finding.Overflow }
