package kernel

import (
	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
)

// ForeignChecks are those that a kernel has on a vendor's device.
const ForeignChecks = options.Bounds

// A Visit is a launch that is bound, but that a vendor's device runs. Its buffers' bindings have no memory.
type Visit struct {
	*engine.Launch
	// Source and Checked are the kernel before and after the checks. They are the same for like launches.
	// In Checked, built-in functions are still calls.
	Source, Checked *ir.Function
	// Views has, by object, the memory of each buffer and of each variable at program scope.
	Views []*memory.View

	run *run
}

// RunForeign is Run with a function in place of the engines.
func (k *Kernel) RunForeign(launch *Launch, device func(*Visit) error) (result Result, err error) {
	defer fault.Recover(&err)
	chosen := k.recipeFor(launch)
	chosen.foreign, chosen.Checks, chosen.Aliased = true, chosen.Checks&ForeignChecks, false
	b, err := k.build(chosen)
	if err != nil {
		return Result{}, err
	}
	r := runs.Get().(*run)
	r.begin(k, b, launch)
	r.table.bindShadows(nil)
	visit := &Visit{Launch: &r.Launch, Source: k.source().f, Checked: b.f, Views: k.program.views(r.table), run: r}
	if err = device(visit); err == nil {
		result = r.result(k, r.Grid.GroupCount())
	}
	r.table.release(k.source().writes)
	runs.Put(r)
	return result, err
}

func (p *Program) views(t *table) []*memory.View {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	views := make([]*memory.View, len(t.f.Objects))
	for i, o := range t.f.Objects {
		if v := p.variables[o]; v != nil {
			views[i] = &memory.View{Allocation: v.Allocation, Size: o.Size}
		} else {
			views[i] = t.view(i)
		}
	}
	return views
}

// Record takes what the kernel has said on the device.
func (v *Visit) Record(s check.Summary) {
	if builtins.PrintfTopic.Matches(s.Notify) {
		v.run.output = v.run.printing.add(v.run.output, s.Notify, s.First, s.Args)
	} else {
		v.run.log.Add(s)
	}
}
