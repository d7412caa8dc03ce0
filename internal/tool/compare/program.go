package compare

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend"
	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/compare/perturb"
)

// A program is what the comparison keeps of one build.
type program struct {
	recipe   *source.Recipe // nil if no driver can build it
	source   string         // of all the units together
	switches []string       // the options without a value, of the link and of all the units
	code     []byte
	built    *foreign.Program
	rejected error // by the driver
	subjects map[string]*subject
	loaded   []*kernel.Program

	// What the probe has found out about macros.
	probed     bool
	differing  []string
	directives string
}

// A subject is what it keeps of one kernel.
type subject struct {
	*program
	name     string
	onDriver *foreign.Kernel
	givenUp  error // why no more launches are compared
	strikes  int

	forms      map[form]*kernel.Kernel
	variation  perturb.Variation // of the loose form
	reported   map[reportKey]finding.Finding
	reproducer string
}

// maxPrograms bounds what is kept for a host that builds without end.
const maxPrograms = 64

func (c *comparer) subjectOf(j *job.Job) *subject {
	p := c.programs[j.Program]
	if p == nil {
		if len(c.programs) == maxPrograms {
			c.forget()
		}
		p = c.newProgram(j.Program)
		c.programs[j.Program] = p
	}
	s := p.subjects[j.Kernel.Name]
	if s == nil {
		s = &subject{program: p, name: j.Kernel.Name, givenUp: c.unsuitable(p), forms: map[form]*kernel.Kernel{}, reported: map[reportKey]finding.Finding{}}
		p.subjects[s.name] = s
	}
	s.givenUp = cmp.Or(s.givenUp, p.rejected)
	return s
}

func (c *comparer) newProgram(from *job.Program) *program {
	p := &program{recipe: from.Recipe, code: from.Code, subjects: map[string]*subject{}}
	if from.SelfContained {
		p.recipe = source.Whole(openclc.Portable(from.WholeSource(&c.env.Device), from.Options))
	}
	if p.recipe != nil {
		p.switches = openclc.Switches(p.recipe.LinkOptions)
		for _, unit := range p.recipe.Units {
			p.source += unit.Source + "\n"
			p.switches = append(p.switches, openclc.Switches(unit.Options)...)
		}
	}
	return p
}

func (c *comparer) forget() {
	c.driver.Close()
	for _, p := range c.programs {
		for _, loaded := range p.loaded {
			loaded.Release()
		}
	}
	clear(c.programs)
}

func (c *comparer) unsuitable(p *program) error {
	switch {
	case p.recipe == nil:
		return skipf("its program is assembly or bitcode, or a binary that was not built from one source")
	case p.recipe.HasSPIRV() && !c.driver.Facts.SPIRV:
		return skipf("the driver takes no SPIR-V")
	}
	return nil
}

// A form is a way to run a kernel on clinic.
type form struct {
	wavefrontSize int    // 0 for the device's
	macros        string // directives to put before the source
	loose         bool
	rules         perturb.Options // if it is loose
}

// load returns a kernel in some form. A loose one has no checks, and is nil if the kernel has no latitude; any other has all.
func (c *comparer) load(s *subject, f form) (*kernel.Kernel, error) {
	if k, known := s.forms[f]; known {
		return k, nil
	}
	code, settings := s.code, job.Settings(&c.env.Options, &c.env.Device)
	settings.Checks, settings.WavefrontSize = options.AllChecks, cmp.Or(f.wavefrontSize, settings.WavefrontSize)
	if f.macros != "" {
		var err error
		if code, err = c.rebuild(s.program, f.macros+"#line 1\n", "", c.offered()); err != nil {
			return nil, err
		}
	}
	module, err := frontend.Import(code)
	if err != nil {
		return nil, err
	}
	module.Kernels = slices.DeleteFunc(module.Kernels, func(k *ir.Kernel) bool { return k.Name != s.name })
	if len(module.Kernels) == 0 {
		return nil, openclc.ErrSource
	}
	if f.loose {
		settings.Checks = 0
		if s.variation = perturb.Rewrite(module.Kernels[0], f.rules); s.variation == perturb.Exact {
			s.forms[f] = nil
			return nil, nil
		}
	}
	loaded, err := kernel.LoadModule(module, settings)
	if err != nil {
		return nil, err
	}
	s.loaded, s.forms[f] = append(s.loaded, loaded), loaded.Kernels[0]
	return s.forms[f], nil
}

// offered returns the extensions and features of clinic's device.
func (c *comparer) offered() []string {
	return slices.Concat(c.env.Device.Extensions, c.env.Device.Features)
}

// rebuild follows a program's recipe on clinic, with more text before each source and more options after.
func (c *comparer) rebuild(p *program, text, options string, extensions []string) (code []byte, err error) {
	modules := make([][]byte, len(p.recipe.Units))
	for i, unit := range p.recipe.Units {
		if len(unit.SPIRV) > 0 {
			return nil, errors.ErrUnsupported
		}
		output, err := c.compile(text+unit.Source, unit.Options+options, extensions)
		if modules[i] = output.Bitcode; err != nil || !p.recipe.Linked {
			return output.Bitcode, err
		}
	}
	return bitcode.Link(modules...)
}

func (c *comparer) compile(text, options string, extensions []string) (openclc.Output, error) {
	input := openclc.Input{Source: text, Options: options}.For(&c.env.Device)
	input.Extensions = extensions
	return openclc.Compile(input)
}

// mayMention is true of SPIR-V, which has no text to search.
func (p *program) mayMention(word string) bool {
	return p.recipe.HasSPIRV() || strings.Contains(p.source, word)
}

// builtWith reports whether the link or any unit was given one of some options.
func (p *program) builtWith(anyOf ...string) bool {
	return slices.ContainsFunc(p.switches, func(option string) bool { return slices.Contains(anyOf, option) })
}
