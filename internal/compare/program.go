package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compare/latitude"
	"clinic/internal/finding"
	"clinic/internal/foreign"
	"clinic/internal/frontend"
	"clinic/internal/frontend/openclc"
	"clinic/internal/ir"
	"clinic/internal/job"
	"clinic/internal/kernel"
	"clinic/internal/options"
)

// A program is what the comparison keeps of one build.
type program struct {
	source, options string // which need no other file
	code            []byte
	built           *foreign.Program
	rejected        error // by the driver
	subjects        map[string]*subject
	loaded          []*kernel.Program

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
	latitude   latitude.Extent // of the loose form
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
		p = &program{
			source: j.Program.WholeSource(), options: j.Program.Options, code: j.Program.Code, subjects: map[string]*subject{},
		}
		if !includes.MatchString(p.source) {
			p.options = openclc.PortableOptions(p.options)
		}
		c.programs[j.Program] = p
	}
	s := p.subjects[j.Kernel.Name]
	if s == nil {
		s = &subject{program: p, name: j.Kernel.Name, givenUp: unsuitable(j), forms: map[form]*kernel.Kernel{}, reported: map[reportKey]finding.Finding{}}
		p.subjects[s.name] = s
	}
	s.givenUp = cmp.Or(s.givenUp, p.rejected)
	return s
}

var includes = regexp.MustCompile(`(?m)^\s*#\s*include\b`)

func (c *comparer) forget() {
	c.driver.Close()
	for _, p := range c.programs {
		for _, loaded := range p.loaded {
			loaded.Release()
		}
	}
	clear(c.programs)
}

func unsuitable(j *job.Job) error {
	switch {
	case j.Program.Source == "" || frontend.IsAssembly(j.Program.Code):
		return skipf("its program is not OpenCL C")
	case !j.Program.SelfContained:
		return skipf("its program was compiled and linked in parts")
	case slices.ContainsFunc(j.Kernel.ProgramVariables(), func(o *ir.Object) bool { return o.Space == ir.Global }):
		return skipf("it uses a variable at program scope, which no call can set on the driver")
	}
	return nil
}

// A form is a way to run a kernel on clinic.
type form struct {
	wavefrontSize int    // 0 for the device's
	macros        string // directives to put before the source
	loose         bool
	rules         latitude.Rules // if it is loose
}

// load returns a kernel in some form. A loose one has no checks, and is nil if the kernel has no latitude; any other has all.
func (c *comparer) load(s *subject, f form) (*kernel.Kernel, error) {
	if k, known := s.forms[f]; known {
		return k, nil
	}
	code, settings := s.code, job.Settings(&c.env.Options, &c.env.Device)
	settings.Checks, settings.WavefrontSize = options.AllChecks, cmp.Or(f.wavefrontSize, settings.WavefrontSize)
	if f.macros != "" {
		output, err := c.compile(f.macros+"#line 1\n"+s.source, s.options, c.offered())
		if err != nil {
			return nil, err
		}
		code = output.Bitcode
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
		if s.latitude = latitude.Apply(module.Kernels[0], f.rules); s.latitude == latitude.None {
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

func (c *comparer) compile(source, options string, extensions []string) (openclc.Output, error) {
	input := openclc.Input{Source: source, Options: options}.For(&c.env.Device)
	input.Extensions = extensions
	return openclc.Compile(input)
}

func (p *program) builtWith(anyOf ...string) bool {
	return slices.ContainsFunc(strings.Fields(p.options), func(option string) bool { return slices.Contains(anyOf, option) })
}
