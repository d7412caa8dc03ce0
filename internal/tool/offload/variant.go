package offload

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"weak"

	"clinic/internal/check/prove"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/clsource"
	"clinic/internal/exec/variant"
	"clinic/internal/opencl/foreign"
)

// A template is a checked kernel, and what the driver has built of it.
type template struct {
	*clsource.Template
	variants variant.Cache[clsource.Shape, *deviceKernel]
	chosen   variant.Memo[clsource.Shape, *deviceKernel]
}

// exactVariants is how many variants of one shape are made to measure. It is low because a driver builds slowly.
const exactVariants = 1

// A deviceKernel is one variant of a kernel: its text, and what the driver has made of that.
type deviceKernel struct {
	*clsource.Kernel

	kernel *foreign.Kernel // nil until built
	log    *foreign.Buffer // nil if the kernel can neither find nor print anything
	hasRun bool            // to its end, so the driver is not likely to refuse it
}

// template returns that of the launch's kernel. It is dropped when the garbage collector frees the checked kernel.
func (l *deviceLaunch) template() *template {
	key := weak.Make(l.checked)
	if known, ok := l.templates.Load(key); ok {
		return known.(*template)
	}
	made := &template{Template: clsource.NewTemplate(l.job.Kernel.Function(), l.checked)}
	made.variants.Exact = exactVariants
	all := &l.templates // the cleanup must not hold l, which holds the checked kernel
	all.Store(key, made)
	runtime.AddCleanup(l.checked, func(made *template) {
		all.Delete(key)
		for k := range made.variants.All {
			k.release()
		}
	}, made)
	return made
}

// release frees what the driver has made, and keeps the text.
func (k *deviceKernel) release() {
	if k.kernel != nil {
		k.kernel.Release()
	}
	if k.log != nil {
		k.log.Release()
	}
	*k = deviceKernel{Kernel: k.Kernel}
}

// findKernel returns a variant for the launch that the driver has built.
func (l *deviceLaunch) findKernel() (*deviceKernel, error) {
	t := l.template()
	shape := clsource.ShapeOf(&l.bound.Grid, l.views)
	k, err := t.chosen.Get(t.Prover, shape, &l.bound.Launch, func() (*deviceKernel, error) { return l.prove(t, shape) })
	if err == nil && (k.kernel == nil || k.kernel.Lost()) {
		err = l.build(k)
	}
	return k, err
}

// prove finds or prints text that leaves out the checks which cannot fail in the launch.
func (l *deviceLaunch) prove(t *template, shape clsource.Shape) (*deviceKernel, error) {
	facts := t.Prove(&l.bound.Launch)
	clear(facts.Extents) // the text does not depend on them
	if k, found := t.variants.Find(shape, facts); found {
		return k, nil
	}
	dialect := l.dialect
	dialect.ExactDivision = slices.Contains(l.arithmeticOptions(), exactDivision)
	return t.variants.Add(shape, facts, func(facts *prove.Facts) (*deviceKernel, error) {
		printed, err := t.Print(facts, shape, l.views, dialect)
		return &deviceKernel{Kernel: printed}, err
	})
}

const exactDivision = "-cl-fp32-correctly-rounded-divide-sqrt"

// arithmeticOptions returns those of the program's options that still matter. Any that let a compiler assume finite
// numbers are left out, as it could then drop the check of an index that is made from one.
func (l *deviceLaunch) arithmeticOptions() (kept []string) {
	for _, option := range l.job.Program.Switches() {
		switch option {
		case "-cl-fast-relaxed-math":
			kept = append(kept, "-cl-unsafe-math-optimizations")
		case "-cl-unsafe-math-optimizations", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-denorms-are-zero":
			kept = append(kept, option)
		case exactDivision:
			if l.driver.Facts.ExactDivision {
				kept = append(kept, option)
			}
		}
	}
	return kept
}

// build has the driver compile a variant. That is needed again after the driver has crashed and been restarted.
func (l *deviceLaunch) build(v *deviceKernel) error {
	v.release()
	if err := l.drainQueue(); err != nil {
		return err
	}
	flags := append(l.arithmeticOptions(), "-w")
	if version := l.driver.Facts.Version; v.FencesDevice && !l.dialect.PTX {
		switch {
		case strings.HasPrefix(version, "OpenCL 2"):
			flags = append(flags, "-cl-std=CL2.0")
		case strings.HasPrefix(version, "OpenCL 3"):
			flags = append(flags, "-cl-std=CL3.0")
		}
	}
	program, err := l.driver.Build(v.Source, strings.Join(flags, " "))
	if err != nil {
		return err
	}
	defer program.Release()
	if v.Size() > 0 {
		if v.log, err = l.newBuffer(v.Size(), make([]byte, v.ZeroSize())); err != nil {
			return err
		}
	}
	v.kernel, err = program.Kernel(clsource.Entry)
	return err
}

// checkLimits names what the driver would refuse with a bare code, or crash on.
func (l *deviceLaunch) checkLimits() error {
	facts := &l.driver.Facts
	local := l.LocalSize
	for _, param := range l.Params {
		if param.Kind == clsource.LocalParam {
			local += clsource.Padded(l.bound.Objects[param.Object].Fields[ir.FieldSize])
		}
	}
	var reason string
	groupSize := l.bound.Grid.GroupSize()
	items := l.bound.Grid.GroupCount() * groupSize
	switch {
	case local > facts.LocalSize:
		reason = fmt.Sprintf("it needs %d bytes of local memory with its checks, and the device has %d",
			local, facts.LocalSize)
	case groupSize > facts.MaxGroupSize:
		reason = fmt.Sprintf("its groups have %d work-items, and the device allows %d", groupSize, facts.MaxGroupSize)
	case items > clsource.MaxItems:
		reason = fmt.Sprintf("it has %d work-items, and the limit is %d", items, uint64(clsource.MaxItems))
	default:
		return nil
	}
	return &clsource.UnsupportedError{Reason: reason}
}
