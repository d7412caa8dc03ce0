package simd_test

import (
	"testing"

	"pgregory.net/rapid"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/ir/irtest"
	"clinic/internal/exec/jit/simd"
)

func TestPlans(t *testing.T) {
	for dir, layout := range map[string]simd.Layout{
		"testdata/line":   simd.NewLayout([3]uint64{64, 1, 1}, 8, 1),
		"testdata/merged": simd.NewLayout([3]uint64{4, 1, 1}, 8, 2),
	} {
		irtest.RunText(t, dir, func(t *testing.T, f *ir.Function) string {
			t.Helper()
			f.NoObject()
			plan := simd.NewPlan(f, layout)
			for _, region := range plan.Regions {
				if err := ir.Verify(region.Func); err != nil {
					t.Error(err)
				}
			}
			return plan.Text(nil)
		})
	}
}

func TestLayoutHoldsEachWorkItemOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		local := [3]uint64(rapid.SliceOfN(rapid.Uint64Range(1, 20), 3, 3).Draw(t, "local"))
		lanes := uint64(2) << rapid.IntRange(0, 5).Draw(t, "lanes")
		layout := simd.NewLayout(local, lanes, rapid.Uint64Range(1, 64).Draw(t, "groups"))
		seen := map[engine.Item]bool{}
		for vector := range layout.Vectors() {
			for lane := range layout.Lanes() {
				item, exists := layout.Item(0, vector, lane)
				if exists && (seen[item] || item.Group >= layout.Groups || item.Local >= engine.Volume(local)) {
					t.Fatalf("%+v has %v twice, or has it wrongly", layout, item)
				}
				if exists {
					seen[item] = true
				}
			}
		}
		if uint64(len(seen)) != layout.Groups*engine.Volume(local) || uint64(layout.Lanes()) > lanes {
			t.Fatalf("%+v has %d work-items", layout, len(seen))
		}
	})
}
