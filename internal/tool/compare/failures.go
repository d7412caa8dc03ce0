package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/finding"
	"clinic/internal/opencl/foreign"
)

// explainFailure explains a launch that the driver did not finish.
func (c *comparison) explainFailure(problem error) error {
	failure, log, err := failureOf(problem)
	if err != nil {
		return err
	}
	message := fmt.Sprintf("'%s' crashes %s", c.state.name, c.against)
	var likely explanation
	switch {
	case failure == nil:
		message = fmt.Sprintf("'%s' fails on %s", c.state.name, c.against)
	case failure.Cause == foreign.Hung:
		message = fmt.Sprintf("'%s' hangs on %s", c.state.name, c.against)
		c.state.skipReason = skipf("an earlier one hung")
		if c.reachOfOrder().Waits {
			likely = mayVary("a loop depends on other work-items, and OpenCL does not promise that they run meanwhile")
		}
		if i := slices.IndexFunc(c.result.Findings, isOverflow); i >= 0 {
			likely = bug(&c.result.Findings[i], "") // an optimiser may have removed the loop's test
		}
	}
	r, err := c.explainLaunch(likely)
	if err == nil {
		c.reportEvent(message, problem.Error(), log, r, expectation{})
	}
	return err
}

// explainBuild explains a program that the driver did not build.
func (c *comparison) explainBuild(problem error) error {
	failure, log, err := failureOf(problem)
	if err != nil {
		return err
	}
	r := explanation{verdict: finding.DriverSuspect, reason: "a compiler must end in order, whatever its input"}
	if failure == nil {
		reason, err := c.whyRejected()
		if err != nil {
			return err
		}
		r.reason = "Clang builds it without a warning, with only the extensions that the driver claims"
		if reason != "" {
			r = mayVary(reason)
		}
	}
	detail, _, _ := strings.Cut(problem.Error(), ":\n")
	c.reportEvent(fmt.Sprintf("'%s' does not build on %s", c.state.name, c.against), detail, log, r, expectation{})
	return nil
}

// failureOf sorts an error from a request to the driver. If the driver crashed or hung, it returns the failure and the
// driver's log. If the driver refused the request, it returns only the log. Any other error is not the driver's doing,
// and comes back as other.
func failureOf(err error) (failure *foreign.Failure, log string, other error) {
	if refusal, refused := errors.AsType[*foreign.Refusal](err); refused {
		return nil, refusal.Log, nil
	}
	switch failure, failed := errors.AsType[*foreign.Failure](err); {
	case !failed:
		return nil, "", err
	case failure.Cause == foreign.Stopped:
		return nil, "", errInterrupted
	default:
		return failure, failure.Log, nil
	}
}

// whyRejected returns a reason why the driver may rightly refuse to build the program, or the empty string if there is
// none.
func (c *comparison) whyRejected() (string, error) {
	p := c.state.program
	if p.recipe.HasSPIRV() {
		return "SPIR-V may need a version or a capability that the driver does not claim", nil
	}
	// Some drivers accept the option although they lack parts of that language.
	if p.builtWith("-cl-std=CL2.0") && strings.HasPrefix(c.driver.Facts.Language, "OpenCL C 1.") {
		return "the driver does not claim OpenCL C 2.0", nil
	}
	options := p.recipe.Units[0].Options
	lacking, _, err := c.probe(c.env.Device.Features, options)
	if _, _, other := failureOf(err); other != nil {
		return "", other
	}
	if err != nil { // the options are to blame if the probe works without them
		if _, _, plainErr := c.probe(nil, ""); plainErr == nil {
			return "the driver does not take the options " + options, nil
		}
		return "", nil
	}
	for _, extension := range c.env.Device.Extensions {
		if !slices.Contains(strings.Fields(c.driver.Facts.Extensions), extension) {
			lacking = append(lacking, extension)
		}
	}
	if !c.driver.Facts.Images {
		lacking = append(lacking, "__opencl_c_images")
	}
	common := slices.DeleteFunc(c.offered(), func(name string) bool { return slices.Contains(lacking, name) })
	if _, err = c.rebuild(p, "", "", common); errors.Is(err, openclc.ErrSource) {
		return "the source needs an extension or a feature that the driver does not claim", nil
	}
	v, err := c.macroVariant()
	if err != nil {
		return "", err
	}
	if v != nil {
		return v.reason, nil
	}
	if _, err = c.rebuild(p, "", " -Werror", common); errors.Is(err, openclc.ErrSource) {
		return "Clang warns about the source, and another compiler may be stricter", nil
	}
	return "", err
}
