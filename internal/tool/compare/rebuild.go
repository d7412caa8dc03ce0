package compare

import (
	"cmp"
	"errors"
	"slices"

	"clinic/internal/compiler/frontend"
	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/compare/perturb"
)

// A config says how to build a kernel again on clinic. The zero value gives the same kernel with every check.
type config struct {
	wavefrontSize int             // 0 for that of the original launch
	macros        string          // directives to put before the source
	perturbed     bool            // add rounding errors, and leave out the checks
	allowed       perturb.Options // for a perturbed kernel
}

// load builds the launch's kernel in a configuration, unless it has done so before. For a perturbed configuration it
// returns nil if all of the kernel's results are exact.
func (c *comparison) load(f config) (*kernel.Kernel, error) {
	s := c.state
	if k, known := s.builds[f]; known {
		return k, nil
	}
	program := s.wholeBuilds[f]
	if program == nil {
		var err error
		if program, err = c.loadProgram(f); err != nil {
			return nil, err
		}
	}
	if program == nil {
		s.builds[f] = nil
		return nil, nil
	}
	i := slices.IndexFunc(program.Kernels, func(k *kernel.Kernel) bool { return k.Name == s.name })
	if i < 0 {
		return nil, openclc.ErrSource
	}
	s.builds[f] = program.Kernels[i]
	return s.builds[f], nil
}

// loadProgram builds the launch's program in a configuration. The result serves all of its kernels, as importing it for
// each would take quadratic time. But a perturbed program has only the launch's kernel, and is nil if that is exact.
func (c *comparison) loadProgram(f config) (*kernel.Program, error) {
	s := c.state
	settings := job.Settings(&c.env.Options, &c.env.Device)
	settings.Checks = everyCheck
	settings.WavefrontSize = cmp.Or(f.wavefrontSize, c.job.Kernel.Settings().WavefrontSize)
	code := s.code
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
	if f.perturbed {
		module.Kernels = slices.DeleteFunc(module.Kernels, func(k *ir.Kernel) bool { return k.Name != s.name })
		if len(module.Kernels) == 0 {
			return nil, openclc.ErrSource
		}
		settings.Checks = 0
		s.variation = perturb.Rewrite(module.Kernels[0], f.allowed)
		if s.variation == perturb.Exact {
			return nil, nil
		}
	}
	loaded, err := kernel.LoadModule(module, settings)
	if err != nil {
		return nil, err
	}
	s.loaded = append(s.loaded, loaded)
	if !f.perturbed {
		s.wholeBuilds[f] = loaded
	}
	return loaded, nil
}

// offered returns the extensions and features of clinic's device.
func (c *comparer) offered() []string {
	return slices.Concat(c.env.Device.Extensions, c.env.Device.Features)
}

// rebuild compiles a program again on clinic, with text before each source, with more options, and with only the given
// extensions.
func (c *comparer) rebuild(p *program, text, options string, extensions []string) (code []byte, err error) {
	modules := make([][]byte, len(p.recipe.Units))
	for i, unit := range p.recipe.Units {
		if len(unit.SPIRV) > 0 {
			return nil, errors.ErrUnsupported
		}
		output, err := c.compile(text+unit.Source, unit.Options+options, extensions)
		if err != nil || !p.recipe.Linked {
			return output.Bitcode, err
		}
		modules[i] = output.Bitcode
	}
	return bitcode.Link(modules...)
}

func (c *comparer) compile(text, options string, extensions []string) (openclc.Output, error) {
	input := openclc.Input{Source: text, Options: options}.For(&c.env.Device)
	input.Extensions = extensions
	return openclc.Compile(input)
}
