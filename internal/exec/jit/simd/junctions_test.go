package simd_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/core/fault"
	"clinic/internal/exec/jit/simd"
)

func TestRegionsGrowNoFasterThanConditionalBarriers(t *testing.T) {
	values := func(barriers int) (total int) {
		var text strings.Builder
		for i := range barriers {
			fmt.Fprintf(&text, "c%d:i1 = eq group, %[1]d\nbranch c%[1]d, wait%[1]d, on%[1]d\nwait%[1]d:\nbarrier 1\njump on%[1]d\non%[1]d:\n", i)
		}
		f := irtest.Parse(t, "func f() {\nentry:\ngroup:i64 = groupid[0]\n"+text.String()+"return\n}")[0]
		f.NoObject()
		for _, region := range simd.NewPlan(f, simd.NewLayout([3]uint64{64, 1, 1}, 8, 1)).Regions {
			total += region.Func.ValueCount()
		}
		return total
	}
	if few, many := values(40), values(160); many > 5*few {
		t.Errorf("40 barriers take %d values, and 160 take %d", few, many)
	}
}

func TestMoreBarriersThanAStateCanNameAreRefused(t *testing.T) {
	f := irtest.Parse(t, "func f() {\nentry:\n"+strings.Repeat("barrier 1\n", 1<<15)+"return\n}")[0]
	err := fault.Catch(func() error { simd.NewPlan(f, simd.NewLayout([3]uint64{64, 1, 1}, 8, 1)); return nil })
	if limit, _ := errors.AsType[fault.LimitError](err); limit != "it has more than 32766 barriers" {
		t.Errorf("got %v", err)
	}
}
