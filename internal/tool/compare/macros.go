package compare

// This file finds out which macros the driver's compiler defines differently from clinic's. A source that tests one,
// as in "#ifdef cl_khr_fp16", may be another program on the driver. OpenCL has no query for macros, so both sides run a
// small kernel, the probe, which writes the expansion of each name into a buffer.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/memory"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/opencl/foreign"
)

var (
	// conditionOrDeviceMacro matches the condition of a directive, with its continuation lines, or the name of a macro
	// whose value depends on the device.
	conditionOrDeviceMacro = regexp.MustCompile(
		`(?m)^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif)\b((?:.*\\\r?\n)*.*)|\b((?:__OPENCL_|FP_ILOGB)\w+)`)
	// identifier also matches a comment, so that the words in it are not taken for names.
	identifier = regexp.MustCompile(`/[/*].*|\b[A-Za-z_]\w*`)
)

// testedMacros returns the names of the macros by which a source may tell devices apart, in order.
func testedMacros(source string) (names []string) {
	for _, match := range conditionOrDeviceMacro.FindAllStringSubmatch(source, -1) {
		names = append(names, identifier.FindAllString(match[1]+match[2], -1)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		isComment := name[0] == '/'
		return isComment || name == "defined" || strings.HasPrefix(name, "__has_") || strings.HasPrefix(name, "__is_")
	})
}

// maxExpansion is the room for each macro in a probe's buffer.
const maxExpansion = 256

// probeSource returns a kernel that writes the expansion of each name to its buffer, maxExpansion bytes apart.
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

// probe returns the names that the driver's compiler expands differently from clinic's, and the directives that give
// them the driver's meaning.
func (c *comparison) probe(names []string, options string) (differing []string, directives string, err error) {
	source := probeSource(names)
	size := (len(names) + 1) * maxExpansion
	ours, theirs := make([]byte, size), make([]byte, size)
	if err := c.probeDriver(source, options, theirs); err != nil {
		return nil, "", err
	}
	if err := c.probeClinic(source, options, ours); err != nil {
		return nil, "", err
	}
	differing, directives = compareExpansions(names, ours, theirs)
	return differing, directives, nil
}

// compareExpansions makes the results of probe from the buffers that clinic and the driver have filled.
func compareExpansions(names []string, ours, theirs []byte) (differing []string, directives string) {
	for i, name := range names {
		expansion := expansionAt(theirs, i)
		if expansion == expansionAt(ours, i) {
			continue
		}
		differing = append(differing, name)
		directives += "#undef " + name + "\n"
		if expansion != name { // a name that is not a macro expands to itself
			directives += fmt.Sprintf("#define %s %s\n", name, expansion)
		}
	}
	return differing, directives
}

func expansionAt(buffer []byte, index int) string {
	return string(bytes.TrimRight(buffer[index*maxExpansion:][:maxExpansion], "\x00"))
}

func (c *comparison) probeDriver(source, options string, out []byte) error {
	defer c.driver.Close() // which releases everything
	program, err := c.driver.Build(source, options)
	if err != nil {
		return err
	}
	k, err := program.Kernel("probe")
	if err != nil {
		return err
	}
	buffer, err := c.driver.NewBuffer(uint64(len(out)), foreign.ReadWrite)
	if err != nil {
		return err
	}
	if err := buffer.Write(0, out); err != nil {
		return err
	}
	if _, err := k.Run(probeGrid, []foreign.Arg{{Object: &buffer.Object}}, c.patience()); err != nil {
		return err
	}
	return buffer.Read(0, out)
}

func (c *comparison) probeClinic(source, options string, out []byte) error {
	output, err := c.compile(source, options, c.offered())
	if err != nil {
		return fmt.Errorf("%w: %s", err, output.Log)
	}
	program, err := kernel.Load(output.Bitcode, job.Settings(&c.env.Options, &c.env.Device))
	if err != nil {
		return err
	}
	defer program.Release()
	view := &memory.View{Allocation: memory.Adopt(out), Size: uint64(len(out))}
	_, err = program.Kernels[0].Run(&kernel.Launch{Grid: probeGrid, Args: []kernel.Arg{{Buffer: view}}, Unchecked: true})
	return err
}

// macroVariant returns the kernel as the driver's compiler sees it, or nil if that is how clinic's does.
func (c *comparison) macroVariant() (*variant, error) {
	p := c.state.program
	if names := testedMacros(p.source); !p.probed && len(names) > 0 {
		var err error
		p.differing, p.directives, err = c.probe(names, p.recipe.Units[0].Options)
		// If the driver fails to run the probe, no macro is taken to differ.
		if _, _, other := failureOf(err); other != nil {
			return nil, other
		}
	}
	p.probed = true
	if len(p.differing) == 0 {
		return nil, nil
	}
	names := strings.Join(p.differing, ", ")
	return &variant{
		config:    config{macros: p.directives},
		condition: "with the driver's definition of " + names,
		reason:    "the source tests " + names + ", which the driver defines otherwise",
	}, nil
}
