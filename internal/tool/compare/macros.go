package compare

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
)

var (
	conditionOrDeviceMacro = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif)\b((?:.*\\\r?\n)*.*)|\b((?:__OPENCL_|FP_ILOGB)\w+)`)
	identifier             = regexp.MustCompile(`/[/*].*|\b[A-Za-z_]\w*`) // or a comment, to be left out
)

// testedMacros returns the names by which a source may tell devices apart.
func testedMacros(source string) (names []string) {
	for _, match := range conditionOrDeviceMacro.FindAllStringSubmatch(source, -1) {
		names = append(names, identifier.FindAllString(match[1]+match[2], -1)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return name[0] == '/' || name == "defined" || strings.HasPrefix(name, "__has_") || strings.HasPrefix(name, "__is_")
	})
}

// maxExpansion is the room for each macro in a probe's buffer.
const maxExpansion = 256

// probeSource is a kernel that spells out what each name expands to.
func probeSource(names []string) string {
	var source strings.Builder
	fmt.Fprintf(&source, `#define PROBE_QUOTE(x) #x
#define PROBE_EXPAND(x) PROBE_QUOTE(x)
void probe_copy(__global char *to, __constant char *from) { for (int i = 0; i < %d && from[i]; i++) to[i] = from[i]; }
__kernel void probe(__global char *probe_out) {
`, maxExpansion)
	for i, name := range names {
		fmt.Fprintf(&source, "probe_copy(probe_out + %d, PROBE_EXPAND(%s));\n", i*maxExpansion, name)
	}
	return source.String() + "}\n"
}

var probeGrid = engine.Grid{Dimensions: 1, Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}

// probe returns those of some names that mean something else to the driver's compiler, and directives that give them that meaning.
func (t *trial) probe(names []string, options string) (differing []string, directives string, err error) {
	source, size := probeSource(names), (len(names)+1)*maxExpansion
	ours, theirs := make([]byte, size), make([]byte, size)
	if err := t.probeDriver(source, options, theirs); err != nil {
		return nil, "", err
	}
	if err := t.probeClinic(source, options, ours); err != nil {
		return nil, "", err
	}
	for i, name := range names {
		expansion := func(all []byte) string { return string(bytes.TrimRight(all[i*maxExpansion:][:maxExpansion], "\x00")) }
		if expansion(ours) == expansion(theirs) {
			continue
		}
		differing, directives = append(differing, name), directives+"#undef "+name+"\n"
		if expansion(theirs) != name {
			directives += fmt.Sprintf("#define %s %s\n", name, expansion(theirs))
		}
	}
	return differing, directives, nil
}

func (t *trial) probeDriver(source, options string, out []byte) error {
	defer t.driver.Close() // which releases everything
	program, err := t.driver.Build(source, options)
	if err != nil {
		return err
	}
	k, err := program.Kernel("probe")
	if err != nil {
		return err
	}
	buffer, err := t.driver.NewBuffer(uint64(len(out)), foreign.ReadWrite)
	if err != nil {
		return err
	}
	if err := buffer.Write(0, out); err != nil {
		return err
	}
	if _, err := k.Run(probeGrid, []foreign.Arg{{Object: &buffer.Object}}, t.patience()); err != nil {
		return err
	}
	return buffer.Read(0, out)
}

func (t *trial) probeClinic(source, options string, out []byte) error {
	output, err := t.compile(source, options, t.offered())
	if err != nil {
		return fmt.Errorf("%w: %s", err, output.Log)
	}
	program, err := kernel.Load(output.Bitcode, job.Settings(&t.env.Options, &t.env.Device))
	if err != nil {
		return err
	}
	defer program.Release()
	view := &memory.View{Allocation: memory.Adopt(out), Size: uint64(len(out))}
	_, err = program.Kernels[0].Run(&kernel.Launch{Grid: probeGrid, Args: []kernel.Arg{{Buffer: view}}, Unchecked: true})
	return err
}

// macroVariant returns the kernel as the driver's compiler sees it, or nil if that is how clinic's does.
func (t *trial) macroVariant() (*variant, error) {
	p := t.subject.program
	if names := testedMacros(p.source); !p.probed && len(names) > 0 {
		var err error
		p.differing, p.directives, err = t.probe(names, p.recipe.Units[0].Options)
		// A driver that cannot even run the probe has no excuse from it.
		if _, _, other := failureOf(err); other != nil {
			return nil, other
		}
	}
	if p.probed = true; len(p.differing) == 0 {
		return nil, nil
	}
	names := strings.Join(p.differing, ", ")
	return &variant{form{macros: p.directives}, "with the driver's definition of " + names, "the source tests " + names + ", which the driver defines otherwise"}, nil
}

// whyRejected returns what entitles the driver to reject the program, or nothing.
func (t *trial) whyRejected() (string, error) {
	p := t.subject.program
	if p.recipe.HasSPIRV() {
		return "SPIR-V may need a version or a capability that the driver does not claim", nil
	}
	// Some take the option all the same, and then lack parts of the language.
	if p.builtWith("-cl-std=CL2.0") && strings.HasPrefix(t.driver.Facts.Language, "OpenCL C 1.") {
		return "the driver does not claim OpenCL C 2.0", nil
	}
	options := p.recipe.Units[0].Options
	lacking, _, err := t.probe(t.env.Device.Features, options)
	if _, _, other := failureOf(err); other != nil {
		return "", other
	} else if err != nil {
		if _, _, plainErr := t.probe(nil, ""); plainErr == nil {
			return "the driver does not take the options " + options, nil
		}
		return "", nil
	}
	for _, extension := range t.env.Device.Extensions {
		if !slices.Contains(strings.Fields(t.driver.Facts.Extensions), extension) {
			lacking = append(lacking, extension)
		}
	}
	if !t.driver.Facts.Images {
		lacking = append(lacking, "__opencl_c_images")
	}
	common := slices.DeleteFunc(t.offered(), func(name string) bool { return slices.Contains(lacking, name) })
	if _, err = t.rebuild(p, "", "", common); errors.Is(err, openclc.ErrSource) {
		return "the source needs an extension or a feature that the driver does not claim", nil
	}
	if v, err := t.macroVariant(); err != nil {
		return "", err
	} else if v != nil {
		return v.reason, nil
	}
	if _, err = t.rebuild(p, "", " -Werror", common); errors.Is(err, openclc.ErrSource) {
		return "Clang warns about the source, and another compiler may be stricter", nil
	}
	return "", err
}
