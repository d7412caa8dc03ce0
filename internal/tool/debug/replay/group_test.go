package replay

import (
	"math"
	"testing"

	"clinic/internal/check"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/exec/interp"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

type idleWatcher struct{}

func (idleWatcher) Mark(*ir.Value, int, []uint64)                       {}
func (idleWatcher) Recall(_ *ir.Value, _ int, value uint64) uint64      { return value }
func (idleWatcher) Access(*ir.Value, int, uint32, uint64, []byte)       {}
func (idleWatcher) Bug(check.Bug, int, *ir.Pos, func() finding.Finding) {}

// A debugger returns to a time in a group after running the earlier ones anew, perhaps with proofs in place of stamps.
func TestAGroupsClockDoesNotDependOnStamps(t *testing.T) {
	const source = `
// launch weigh global 16 local 4
//   data: int[20] = i
//   expect data[4:20] = 3
kernel void weigh(global int *data) { data[4 + get_global_id(0)] = data[1] + data[2]; }`
	kerneltest.Debugged(t, source, options.Interp, func(k *kernel.Kernel, launch *kernel.Launch) (kernel.Result, error) {
		replay, err := new(Starter).Start(k, launch)
		if err != nil {
			return kernel.Result{}, err
		}
		g, err := replay.Stepper(idleWatcher{})
		if err != nil {
			return kernel.Result{}, err
		}
		var clocks [4]uint64
		for group := range clocks {
			g.Begin(uint64(group))
			g.Run(interp.Everyone, math.MaxUint64)
			g.Commit()
			if clocks[group] = g.Clock(); clocks[group] != clocks[0] {
				t.Errorf("group %d ends at %d, and the first at %d", group, clocks[group], clocks[0])
			}
		}
		return replay.Finish(uint64(len(clocks)))
	})()
}
