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
	// lastPlaces is how far a floating-point result may be off, with no further proof, in a kernel that has any inexact operation.
	lastPlaces = 4
	// fruitlessRuns is how many seeds in a row must explain nothing more before the rest counts as unexplained.
	fruitlessRuns = 20
	// negligible is the share of a buffer's largest value up to which a difference that rounding explains is not worth a warning.
	negligible = 1e-3
)

var contractionOff = regexp.MustCompile(`FP_CONTRACT\s+OFF`)

// rules says what the driver may do to the kernel's arithmetic.
func (t *trial) rules() perturb.Options {
	p := t.subject.program
	relaxed := p.builtWith("-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations")
	rules := perturb.Options{
		Contract:              !contractionOff.MatchString(p.source) || p.builtWith("-cl-mad-enable") || t.job.Kernel.Function().Has(ir.FMA),
		Reassociate:           relaxed,
		FiniteOnly:            p.builtWith("-cl-fast-relaxed-math", "-cl-finite-math-only"),
		Flush:                 relaxed || !t.driver.Facts.Denormals || p.builtWith("-cl-denorms-are-zero"),
		NormalisedCoordinates: p.mayMention("CLK_NORMALIZED_COORDS_TRUE"),
		LinearFilter:          p.mayMention("CLK_FILTER_LINEAR"),
	}
	for i, param := range t.job.Kernel.Params {
		if param.Kind == ir.SamplerParam {
			sampler := samplerOf(t.inputs.Args[i].Value)
			rules.NormalisedCoordinates = rules.NormalisedCoordinates || sampler&image.Normalised != 0
			rules.LinearFilter = rules.LinearFilter || sampler&image.FilterLinear != 0
		}
	}
	return rules
}

func (t *trial) looseKernel() (*kernel.Kernel, error) {
	return t.load(t.subject, form{loose: true, rules: t.rules()})
}

func withSeed(run int) func(*capture.Replay) {
	return func(r *capture.Replay) { r.Args = append(r.Args, kernel.Arg{Value: perturb.Seed(run)}) }
}

// meets is the test for floating-point results within a tolerance.
func meets(tolerance options.Tolerance) func(*region, scalar) bool {
	return func(r *region, s scalar) bool {
		return s.Kind == ir.FloatData && s.within(s.number(r.expected), s.number(r.actual), tolerance)
	}
}

// takeRounding takes the differences that inexact operations can cause.
func (t *trial) takeRounding(left *differences) (taken differences, err error) {
	k, err := t.looseKernel()
	if k == nil {
		return nil, err
	}
	if t.subject.variation == perturb.Inexact {
		taken = left.take(meets(options.Tolerance{ULPs: lastPlaces}))
	}
	for run, fruitless := 0, 0; len(*left) > 0 && fruitless < fruitlessRuns; run++ {
		fruitless++
		result, err := t.rerun(k, withSeed(run), func(r *capture.Replay) {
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
func (t *trial) roundingChangesOutput() (bool, error) {
	k, err := t.looseKernel()
	for run := 0; k != nil && run < fruitlessRuns; run++ {
		if result, err := t.rerun(k, withSeed(run), nil); err != nil || !bytes.Equal(result.Output, t.result.Output) {
			return true, err
		}
	}
	return false, err
}

func (r *region) inReplay(replay *capture.Replay) []byte {
	return r.in(replay.Allocations[r.object.block].Bytes())
}

// variesIn is the test for results that another run has changed.
func variesIn(replay *capture.Replay) func(*region, scalar) bool {
	return func(r *region, s scalar) bool { return s.bits(r.inReplay(replay)) != s.bits(r.expected) }
}

// variesAsFarIn also wants a floating-point result to have moved at least half as far as on the driver.
func variesAsFarIn(replay *capture.Replay) func(*region, scalar) bool {
	varies := variesIn(replay)
	return func(r *region, s scalar) bool {
		if s.Kind != ir.FloatData || !varies(r, s) {
			return varies(r, s)
		}
		expected, actual, moved := s.number(r.expected), s.number(r.actual), s.number(r.inReplay(replay))
		if !isFinite(expected) {
			return !math.IsNaN(expected) || !math.IsNaN(moved)
		}
		if !isFinite(actual) || !isFinite(moved) {
			return isFinite(actual) == isFinite(moved)
		}
		return math.Abs(actual-expected) <= 2*math.Abs(moved-expected)+lastPlaces*s.ulp(expected)
	}
}

// isNegligible is the test for floating-point differences that are small beside the values of their buffer.
func isNegligible() func(*region, scalar) bool {
	scales := map[*region]float64{}
	return func(r *region, s scalar) bool {
		if _, known := scales[r]; !known {
			scales[r] = r.largest()
		}
		return meets(options.Tolerance{ULPs: lastPlaces, Relative: negligible, Absolute: negligible * scales[r]})(r, s)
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
