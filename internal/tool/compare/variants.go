package compare

import (
	"fmt"
	"slices"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/tool/capture"
)

// A variant is another way in which the driver may rightly have built the kernel: with its own values for macros, or
// with another size of sub-group.
type variant struct {
	config
	condition string // "with sub-groups of 8"
	reason    string // why a result that it changes may vary
}

// variants returns the variants that may behave differently from the kernel that clinic ran.
func (c *comparison) variants() (variants []*variant, err error) {
	withMacros, err := c.macroVariant()
	if err != nil {
		return nil, err
	}
	if withMacros != nil {
		variants = append(variants, withMacros)
	}
	sizeMayVary := c.job.Kernel.SubGroups && c.job.Kernel.RequiredSubGroupSize == 0
	for size := 64; size > 0 && sizeMayVary; size /= 2 {
		if size != c.job.Kernel.Settings().WavefrontSize {
			variants = append(variants, &variant{
				config:    config{wavefrontSize: size},
				condition: fmt.Sprintf("with sub-groups of %d", size),
				reason:    "it depends on the size of a sub-group",
			})
		}
	}
	return variants, nil
}

// runVariant runs a variant, and returns the first error that the checks find in it. It returns unknown if clinic
// cannot tell what the variant does, because it does not build, takes other parameters or does not end.
func (c *comparison) runVariant(
	v *variant, inspect func(*capture.Replay),
) (cause *finding.Finding, unknown bool, err error) {
	k, err := c.load(v.config)
	if err != nil && v.macros == "" {
		return nil, false, err
	}
	builds := err == nil // with the driver's macros, the source may take a path that only that driver compiles
	if !builds || !slices.EqualFunc(k.Params, c.job.Kernel.Params, sameParam) {
		return nil, true, nil
	}
	result, err := c.rerun(k, nil, inspect)
	return firstUndefined(result.Findings), result.Stopped, err
}

func sameParam(a, b *ir.Param) bool { return a.Kind == b.Kind && a.Size == b.Size }

// byVariants takes the differences that change in some variant. A variant with a bug, or with unknown behaviour, takes
// them all.
func (c *comparison) byVariants(left *differences) error {
	variants, err := c.variants()
	for i := 0; i < len(variants) && len(*left) > 0 && err == nil; i++ {
		var taken differences
		v := variants[i]
		r := mayVary(v.reason)
		cause, unknown, tryErr := c.runVariant(v, func(replay *capture.Replay) { taken = left.take(variesIn(replay)) })
		if tryErr != nil {
			return tryErr
		}
		// The driver's macros are known, but its size of sub-group is not. So a bug that needs some size may not be
		// the cause.
		if cause != nil && v.macros != "" {
			r = bug(cause, v.condition)
		}
		if unknown || r.cause != nil {
			taken.merge(*left)
			*left = nil
		}
		err = c.reportDifferences(taken, r)
	}
	return err
}
