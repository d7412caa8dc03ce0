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
	"clinic/internal/opencl/foreign"
)

// A template is a checked kernel, and what the driver has built of it.
type template struct {
	*clsource.Template
	variants []*variant
	chosen   map[choice]*variant // so that a launch like an earlier one needs no proof
	key      []byte
}

type choice struct {
	shape clsource.Shape
	key   string // the prover's
}

// maxChoices bounds the memory for a kernel whose arguments keep changing.
const maxChoices = 256

// A variant is text for the launches that have its shape, and that its facts cover.
type variant struct {
	*clsource.Kernel
	shape clsource.Shape
	facts *prove.Facts

	kernel *foreign.Kernel // nil until built
	log    *foreign.Buffer // nil if it has nothing to say
	ran    bool            // to its end, so the driver is not likely to refuse it
}

func (l *launch) template() *template {
	key := weak.Make(l.Checked)
	if known, ok := l.templates.Load(key); ok {
		return known.(*template)
	}
	made, all := &template{Template: clsource.NewTemplate(l.Source, l.Checked), chosen: map[choice]*variant{}}, &l.templates
	all.Store(key, made)
	runtime.AddCleanup(l.Checked, func(made *template) {
		all.Delete(key)
		for _, v := range made.variants {
			v.release()
		}
	}, made)
	return made
}

func (v *variant) release() {
	if v.kernel != nil {
		v.kernel.Release()
	}
	if v.log != nil {
		v.log.Release()
	}
	v.kernel, v.log, v.ran = nil, nil, false
}

func (l *launch) findVariant() (v *variant, err error) {
	t, shape := l.template(), clsource.ShapeOf(&l.Grid, l.Views)
	t.key = t.AppendKey(t.key[:0], l.Launch)
	if v = t.chosen[choice{shape, string(t.key)}]; v == nil {
		if v, err = l.prove(t, shape); err != nil {
			return nil, err
		}
		if len(t.chosen) == maxChoices {
			clear(t.chosen)
		}
		t.chosen[choice{shape, string(t.key)}] = v
	}
	if v.kernel == nil || v.kernel.Lost() {
		err = l.build(v)
	}
	return v, err
}

// prove finds or prints text for the launch. A driver builds so slowly that only the first of a shape is made to
// measure: each later one covers all before it.
func (l *launch) prove(t *template, shape clsource.Shape) (*variant, error) {
	facts := t.Prove(l.Launch)
	clear(facts.Extents) // the text does not depend on them
	general := facts
	for _, v := range t.variants {
		if v.shape != shape {
			continue
		}
		if v.facts.Covers(facts) {
			return v, nil
		}
		general = general.Join(v.facts)
	}
	dialect := l.dialect
	dialect.ExactDivision = slices.Contains(l.arithmeticOptions(), exactDivision)
	printed, err := t.Print(general, shape, l.Views, dialect)
	if err != nil {
		return nil, err
	}
	t.variants = append(t.variants, &variant{Kernel: printed, shape: shape, facts: general})
	return t.variants[len(t.variants)-1], nil
}

const exactDivision = "-cl-fp32-correctly-rounded-divide-sqrt"

// arithmeticOptions returns those of the program's options that still matter. Any that let a compiler assume finite
// numbers are left out, as it could then drop the check of an index that is made from one.
func (l *launch) arithmeticOptions() (kept []string) {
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

func (l *launch) build(v *variant) error {
	v.release()
	if err := l.settle(); err != nil {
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
func (l *launch) checkLimits() error {
	facts, local := &l.driver.Facts, l.LocalSize
	for _, param := range l.Params {
		if param.Kind == clsource.LocalParam {
			local += clsource.Padded(l.Objects[param.Object].Fields[ir.FieldSize])
		}
	}
	var reason string
	switch items := l.Grid.GroupCount() * l.Grid.GroupSize(); {
	case local > facts.LocalSize:
		reason = fmt.Sprintf("it needs %d bytes of local memory with its checks, and the device has %d", local, facts.LocalSize)
	case l.Grid.GroupSize() > facts.MaxGroupSize:
		reason = fmt.Sprintf("its groups have %d work-items, and the device allows %d", l.Grid.GroupSize(), facts.MaxGroupSize)
	case items > clsource.MaxItems:
		reason = fmt.Sprintf("it has %d work-items, and the limit is %d", items, uint64(clsource.MaxItems))
	default:
		return nil
	}
	return &clsource.UnsupportedError{Reason: reason}
}
