package compare

import (
	"cmp"
	"slices"
	"strings"

	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/finding"
	"clinic/internal/core/source"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
	"clinic/internal/tool/compare/perturb"
)

// A program is what the tool keeps of one of the host's builds.
type program struct {
	recipe   *source.Recipe // nil if no driver can build it
	source   string         // of all the units together
	switches []string       // the options without a value, of the link and of all the units
	code     []byte
	built    *foreign.Program        // on the driver
	rejected error                   // set if the driver has failed to build it
	kernels  map[string]*kernelState // by name
	loaded   []*kernel.Program       // its builds on clinic, to be released
	// wholeBuilds has those of them that all its kernels share.
	wholeBuilds map[config]*kernel.Program

	// These are the results of probe for the macros that the source tests. They are valid once probed is set.
	probed     bool
	differing  []string
	directives string
}

// A kernelState is what the tool keeps of one kernel between its launches.
type kernelState struct {
	*program
	name        string
	onDriver    *foreign.Kernel
	skipReason  error // why no more launches are compared
	badLaunches int   // how many launches had errors

	builds     map[config]*kernel.Kernel
	variation  perturb.Variation // what perturb.Rewrite found, once the perturbed kernel is built
	reported   map[reportKey]finding.Finding
	reproducer string // its path, once it is written
}

// maxPrograms is how many programs are kept before all are dropped. It bounds the memory used for a host that keeps
// building new ones.
const maxPrograms = 64

func (c *comparer) stateOf(j *job.Job) *kernelState {
	p := c.programs[j.Program]
	if p == nil {
		if len(c.programs) == maxPrograms {
			c.forget()
		}
		p = c.newProgram(j.Program)
		c.programs[j.Program] = p
	}
	s := p.kernels[j.Kernel.Name]
	if s == nil {
		s = &kernelState{
			program: p, name: j.Kernel.Name, skipReason: c.unsuitable(p),
			builds: map[config]*kernel.Kernel{}, reported: map[reportKey]finding.Finding{},
		}
		p.kernels[s.name] = s
	}
	s.skipReason = cmp.Or(s.skipReason, p.rejected)
	return s
}

func (c *comparer) newProgram(from *job.Program) *program {
	p := &program{recipe: from.Recipe, code: from.Code, kernels: map[string]*kernelState{}}
	p.wholeBuilds = map[config]*kernel.Program{}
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

// forget releases all programs, on clinic and on the driver.
func (c *comparer) forget() {
	c.driver.Close()
	for _, p := range c.programs {
		for _, loaded := range p.loaded {
			loaded.Release()
		}
	}
	clear(c.programs)
}

// unsuitable returns why the driver cannot be given a program at all, or nil.
func (c *comparer) unsuitable(p *program) error {
	switch {
	case p.recipe == nil:
		return skipf("its program is assembly or bitcode, or a binary that was not built from one source")
	case p.recipe.HasSPIRV() && !c.driver.Facts.SPIRV:
		return skipf("the driver takes no SPIR-V")
	}
	return nil
}

// mayMention reports whether the source may contain a word. That is always so for SPIR-V, which has no text to search.
func (p *program) mayMention(word string) bool {
	return p.recipe.HasSPIRV() || strings.Contains(p.source, word)
}

// builtWith reports whether the link or any unit was given one of some options.
func (p *program) builtWith(anyOf ...string) bool {
	return slices.ContainsFunc(p.switches, func(option string) bool { return slices.Contains(anyOf, option) })
}
