package compare

import (
	"bytes"
	"math"
	"regexp"

	"clinic/internal/compiler/image"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/capture"
	"clinic/internal/tool/compare/perturb"
)

const (
	// baseULPs is the difference, in units in the last place, that counts as rounding without any test, if the kernel
	// has an inexact operation.
	baseULPs = 4
	// fruitlessRuns is how many perturbed runs in a row must explain nothing new before the search ends.
	fruitlessRuns = 20
	// negligible is a fraction of the largest value in a buffer. A smaller difference gets no warning if rounding
	// explains it.
	negligible = 1e-3
)

var contractionOff = regexp.MustCompile(`FP_CONTRACT\s+OFF`)

// perturbOptions returns what the driver may do to the kernel's arithmetic, given its source, its build options and its
// samplers.
func (c *comparison) perturbOptions() perturb.Options {
	p := c.state.program
	relaxed := p.builtWith("-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations")
	contracts := !contractionOff.MatchString(p.source) || p.builtWith("-cl-mad-enable")
	allowed := perturb.Options{
		Contract:              contracts || c.job.Kernel.Function().Has(ir.FMA),
		Reassociate:           relaxed,
		FiniteOnly:            p.builtWith("-cl-fast-relaxed-math", "-cl-finite-math-only"),
		Flush:                 relaxed || !c.driver.Facts.Denormals || p.builtWith("-cl-denorms-are-zero"),
		NormalisedCoordinates: p.mayMention("CLK_NORMALIZED_COORDS_TRUE"),
		LinearFilter:          p.mayMention("CLK_FILTER_LINEAR"),
	}
	for i, param := range c.job.Kernel.Params {
		if param.Kind == ir.SamplerParam {
			sampler := samplerOf(c.inputs.Args[i].Value)
			allowed.NormalisedCoordinates = allowed.NormalisedCoordinates || sampler&image.Normalised != 0
			allowed.LinearFilter = allowed.LinearFilter || sampler&image.FilterLinear != 0
		}
	}
	return allowed
}

// perturbedKernel returns the kernel with rounding errors added, or nil if all its results are exact.
func (c *comparison) perturbedKernel() (*kernel.Kernel, error) {
	return c.load(config{perturbed: true, allowed: c.perturbOptions()})
}

// withSeed returns a function that adds the last argument of a perturbed kernel to a replay.
func withSeed(run int) func(*capture.Replay) {
	return func(r *capture.Replay) { r.Args = append(r.Args, kernel.Arg{Value: perturb.Seed(run)}) }
}

// meets returns a test for floating-point results that are within a tolerance.
func meets(tolerance options.Tolerance) func(*region, scalar) bool {
	return func(r *region, s scalar) bool {
		return s.Kind == ir.FloatData && s.within(s.number(r.expected), s.number(r.actual), tolerance)
	}
}

// takeRounding takes the differences that inexact operations can cause. It runs the perturbed kernel with one seed
// after another, and takes each value that some run moves about as far as the driver did.
func (c *comparison) takeRounding(left *differences) (taken differences, err error) {
	k, err := c.perturbedKernel()
	if k == nil {
		return nil, err
	}
	if c.state.variation == perturb.Inexact {
		taken = left.take(meets(options.Tolerance{ULPs: baseULPs}))
	}
	for run, fruitless := 0, 0; len(*left) > 0 && fruitless < fruitlessRuns; run++ {
		fruitless++
		result, err := c.rerun(k, withSeed(run), func(r *capture.Replay) {
			if more := left.take(variesAsFarIn(r)); len(more) > 0 {
				taken.merge(more)
				fruitless = 0
			}
		})
		if err != nil {
			return nil, err
		}
		if result.Stopped { // rounding decides even whether the kernel ends
			taken.merge(left.takeRegions(func(*region) bool { return true }))
		}
	}
	return taken, nil
}

// roundingChangesOutput reports whether inexact operations can change what the kernel prints.
func (c *comparison) roundingChangesOutput() (bool, error) {
	k, err := c.perturbedKernel()
	for run := 0; k != nil && run < fruitlessRuns; run++ {
		result, err := c.rerun(k, withSeed(run), nil)
		if err != nil || !bytes.Equal(result.Output, c.result.Output) {
			return true, err
		}
	}
	return false, err
}

func (r *region) inReplay(replay *capture.Replay) []byte {
	return r.in(replay.Allocations[r.object.block].Bytes())
}

// variesIn returns a test for the results that differ between a replay and clinic's first run.
func variesIn(replay *capture.Replay) func(*region, scalar) bool {
	return func(r *region, s scalar) bool { return s.bits(r.inReplay(replay)) != s.bits(r.expected) }
}

// variesAsFarIn is like variesIn, but a floating-point result must also have moved at least half as far from clinic's
// value as it did on the driver.
func variesAsFarIn(replay *capture.Replay) func(*region, scalar) bool {
	varies := variesIn(replay)
	return func(r *region, s scalar) bool {
		if s.Kind != ir.FloatData || !varies(r, s) {
			return varies(r, s)
		}
		expected, actual := s.number(r.expected), s.number(r.actual)
		moved := s.number(r.inReplay(replay))
		if !isFinite(expected) {
			return !math.IsNaN(expected) || !math.IsNaN(moved)
		}
		if !isFinite(actual) || !isFinite(moved) {
			return isFinite(actual) == isFinite(moved)
		}
		return math.Abs(actual-expected) <= 2*math.Abs(moved-expected)+baseULPs*s.ulp(expected)
	}
}

// isNegligible returns a test for floating-point differences that are small beside the values of their buffer.
func isNegligible() func(*region, scalar) bool {
	scales := map[*region]float64{}
	return func(r *region, s scalar) bool {
		if _, known := scales[r]; !known {
			scales[r] = r.largest()
		}
		tolerance := options.Tolerance{ULPs: baseULPs, Relative: negligible, Absolute: negligible * scales[r]}
		return meets(tolerance)(r, s)
	}
}

// largest returns the greatest finite magnitude in a sample of the region's floating-point values.
func (r *region) largest() (largest float64) {
	const samples = 1 << 14
	size := uint64(len(r.expected))
	for at := uint64(0); at < size; at += size/samples | 1 {
		if s, exists := r.scalarAt(at); exists && s.Kind == ir.FloatData && isFinite(s.number(r.expected)) {
			largest = max(largest, math.Abs(s.number(r.expected)))
		}
	}
	return largest
}
