package kernel

// A restrict parameter promises that no other parameter reaches the bytes that it does, unless both only read them.
// Passing one buffer twice does not break that promise by itself, as the kernel may use different parts of it. So the
// footprints of such a launch decide.

import (
	"fmt"
	"slices"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/objects"
)

// maxRestrictChecks is how many launches of a kernel are traced. Each may take as long as the launch did.
const maxRestrictChecks = 4

// CheckRestrict adds a warning to the result of a launch with overlapping buffers, if it has broken such a promise.
func (bound *Bound) CheckRestrict(launch *Launch, result *Result) error {
	k, inserted := bound.build.kernel, bound.build.Inserted
	applies := inserted.Aliased && inserted.Checks.Has(options.Bounds) && !result.Stopped
	if !applies || k.restrictChecks.Load() >= maxRestrictChecks {
		return nil
	}
	pairs := k.restrictedPairs(launch)
	if len(pairs) == 0 {
		return nil
	}
	k.restrictChecks.Add(1)
	lost := func(param int) bool { return k.mayHaveChanged(launch, param) }
	extents, err := k.Extents(launch, lost)
	if err != nil {
		return err
	}
	pairs = slices.DeleteFunc(pairs, func(pair restrictedPair) bool {
		_, found := pair.commonByte(launch, extents)
		return !found
	})
	if len(pairs) == 0 {
		return nil
	}
	footprints, err := k.Retrace(launch, lost)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		if offset, found := pair.commonByte(launch, footprints); found {
			result.Findings = append(result.Findings, k.brokenRestrict(launch, pair, offset))
			k.restrictChecks.Store(maxRestrictChecks)
			break
		}
	}
	return nil
}

// A restrictedPair is two parameters whose buffers overlap. One may be written, and one of them is restrict.
type restrictedPair struct{ writer, other *ir.Param }

// commonByte returns a byte that is written through one of the pair and accessed through the other, if there is one.
// The offset is in the buffer of the first.
func (pair restrictedPair) commonByte(launch *Launch, footprints []Footprint) (offset uint64, found bool) {
	writer, other := pair.writer.Index, pair.other.Index
	start := launch.Args[writer].Buffer.Offset
	written := memory.Shifted(footprints[writer].Written, start)
	for _, touched := range [][]memory.Range{footprints[other].Read, footprints[other].Written} {
		if common, found := written.Common(memory.Shifted(touched, launch.Args[other].Buffer.Offset)); found {
			return common.Start - start, true
		}
	}
	return 0, false
}

func (k *Kernel) restrictedPairs(launch *Launch) (pairs []restrictedPair) {
	for i, writer := range k.Params {
		for j, other := range k.Params {
			overlap := i != j && k.Writes(i) && objects.Overlap(launch.Args[i].Buffer, launch.Args[j].Buffer)
			if overlap && (writer.IsRestrict() || other.IsRestrict()) {
				pairs = append(pairs, restrictedPair{writer, other})
			}
		}
	}
	return pairs
}

// mayHaveChanged reports whether a launch may have written the buffer of a parameter, by any name.
func (k *Kernel) mayHaveChanged(launch *Launch, param int) bool {
	return slices.ContainsFunc(k.Params, func(writer *ir.Param) bool {
		return k.Writes(writer.Index) && objects.Overlap(launch.Args[writer.Index].Buffer, launch.Args[param].Buffer)
	})
}

func (k *Kernel) brokenRestrict(launch *Launch, pair restrictedPair, offset uint64) finding.Finding {
	f := finding.Finding{
		Kind: finding.AccessViolation, Severity: finding.Warning, Kernel: k.Name, Count: 1, Stack: check.Stack(k.Pos),
		Message: fmt.Sprintf("the kernel writes through '%s' what it also accesses through '%s', "+
			"though restrict rules that out", pair.writer.Name, pair.other.Name),
		Object: &finding.Object{
			Name: pair.writer.Name, Space: pair.writer.Space.String(), Size: launch.Args[pair.writer.Index].Buffer.Size,
		},
		Detail: fmt.Sprintf("both reach byte %d of '%s'", offset, pair.writer.Name),
		Hint:   "remove restrict from a kernel that works in place, or give it separate buffers",
	}
	for _, param := range []*ir.Param{pair.writer, pair.other} {
		check.RelateCall(&f, "set", fmt.Sprintf("'%s' was set", param.Name), launch.Args[param.Index].Set)
	}
	return f
}
