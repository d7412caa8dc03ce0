package report

import (
	"os"
	"strings"
	"testing"

	"clinic/internal/core/finding"
)

const knownProgram = `kernel void k(global int *a, global int *b) {
    a[i + 1] = b[i + 1];
}
`

// A reporting is a finding with the text of its program.
type reporting struct {
	finding.Finding
	program string
}

func inKernel(program string, line int, object string) reporting {
	f := bug(finding.OutOfBounds, finding.Error, line)
	f.Object = &finding.Object{Name: object}
	return reporting{f, program}
}

// onHost is a race between commands, as from a host without debug information.
func onHost(change func(*finding.Finding)) reporting {
	f := finding.Finding{
		Kind: finding.CommandRace, Severity: finding.Error, Message: "a read races",
		Object:    &finding.Object{Size: 256},
		HostStack: finding.Stack{{Module: "/lib/_cl.so", Offset: 100}},
	}
	change(&f)
	return reporting{Finding: f}
}

// withOtherCall gives a race the lines of host.c as its calls.
func withOtherCall(line int) reporting {
	return onHost(func(f *finding.Finding) {
		f.HostStack = finding.Stack{{Function: "main", File: "host.c", Line: 3}}
		other := finding.Stack{{Function: "main", File: "host.c", Line: line}}
		f.Related = []finding.Related{{Role: "other-access", Host: true, Stack: other}}
	})
}

// named gives a race between commands the name of a kernel's parameter, and a size.
func named(size uint64) reporting {
	return onHost(func(f *finding.Finding) { f.Object = &finding.Object{Name: "a", Size: size} })
}

// createdAt gives a race between commands a buffer that a line of host.c has created.
func createdAt(line int, size uint64) reporting {
	r := withOtherCall(1)
	r.Object.Size = size
	creation := finding.Stack{{Function: "main", File: "host.c", Line: line}}
	r.Related = append(r.Related, finding.Related{Role: "created", Host: true, Stack: creation})
	return r
}

// withoutLines is a finding in a kernel that has no line information.
func withoutLines(object string, size uint64) reporting {
	return onHost(func(f *finding.Finding) {
		f.Kind = finding.OutOfBounds
		f.First = &finding.WorkItem{}
		f.Object = &finding.Object{Name: object, Size: size}
	})
}

// runWith reports findings under a launcher, with k.cl holding their program, and returns the exit status.
func runWith(t *testing.T, flags string, findings ...reporting) int {
	t.Helper()
	s := &fixture{}
	s.options.ErrorExitCode = 66
	if err := s.options.Parse(flags); err != nil {
		t.Fatal(err)
	}
	run := s.launch()
	process := s.process()
	for _, f := range findings {
		if err := os.WriteFile("k.cl", []byte(f.program), 0o600); err != nil {
			t.Fatal(err)
		}
		process.Report(f.Finding, f.program)
	}
	return run.Conclude(0)
}

func TestGeneratedRuleCoversItsOwnFindingAlone(t *testing.T) {
	edited := "// new\n" + strings.Replace(knownProgram, "    a[i + 1]", "\tint j;\n\ta[i+1]", 1)
	longer := strings.Replace(knownProgram, "}", "    a[i + 1000] = 2;\n    a[i + 1] = b[i + 1];\n}", 1)
	known := inKernel(knownProgram, 2, "a")
	warning := inKernel(knownProgram, 2, "a")
	warning.Severity = finding.Warning
	race := onHost(func(*finding.Finding) {})
	moved := onHost(func(f *finding.Finding) { f.HostStack[0].Offset = 200 })
	hang := func(kernel string, line int) reporting {
		f := bug(finding.Hang, finding.Error, line)
		f.Kernel = kernel
		return reporting{f, longer}
	}
	// The rule is made for known. It must cover same, which is that bug in a later run, and not fresh.
	for name, test := range map[string]struct{ known, same, fresh reporting }{
		"another line":     {known, inKernel(longer, 2, "a"), inKernel(longer, 3, "a")},
		"an equal line":    {known, inKernel(longer, 2, "a"), inKernel(longer, 4, "a")},
		"another object":   {known, inKernel(edited, 4, "a"), inKernel(edited, 4, "b")},
		"another kernel":   {hang("k", 2), hang("k", 3), hang("other", 2)},
		"now an error":     {warning, warning, known},
		"another message":  {race, moved, onHost(func(f *finding.Finding) { f.Message = "a write races" })},
		"another buffer":   {race, race, onHost(func(f *finding.Finding) { f.Object.Size = 512 })},
		"another call":     {race, race, onHost(func(f *finding.Finding) { f.HostStack[0].Offset++ })},
		"another opponent": {withOtherCall(1), withOtherCall(1), withOtherCall(2)},

		"another buffer for the parameter": {named(256), named(256), named(4096)},
		"a buffer from another line":       {createdAt(1, 256), createdAt(1, 512), createdAt(2, 256)},
		"a kernel without lines":           {withoutLines("a", 256), withoutLines("a", 512), withoutLines("b", 256)},
	} {
		t.Run(name, func(t *testing.T) {
			newFixture(t, "")
			if err := os.WriteFile("host.c", []byte("write(a);\nwrite(b);\nlaunch();\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			runWith(t, "--generate-suppressions one", test.known)
			if status := runWith(t, "--suppressions one", test.same, test.same); status != 0 {
				t.Errorf("the known bug gives %d with\n%s", status, must(os.ReadFile("one")))
			}
			const extending = "--suppressions one --generate-suppressions one"
			if status := runWith(t, extending, test.same, test.fresh); status != 66 {
				t.Errorf("the new bug gives %d", status)
			}
			runWith(t, "--generate-suppressions both", test.same, test.fresh)
			for _, file := range []string{"one", "both"} {
				if status := runWith(t, "--suppressions "+file, test.fresh, test.same); status != 0 {
					t.Errorf("the two bugs give %d with\n%s", status, must(os.ReadFile(file)))
				}
			}
		})
	}
}

func TestVariantsOfLaterLaunchesGetRulesAndCountOnce(t *testing.T) {
	const program = "void put() { p[i] = 1; }\nput(1);\nput(2);\nput(3);\n"
	through := func(callers ...int) reporting {
		r := inKernel(program, 1, "a")
		for _, line := range callers {
			variant := r.Clone()
			variant.Variants = nil
			variant.Stack = append(variant.Stack, finding.Frame{File: finding.ProgramFile, Line: line})
			r.Variants = append(r.Variants, variant)
		}
		r.Stack = r.Variants[0].Stack
		return r
	}
	expectOne := func(caller int, variants uint64) {
		t.Helper()
		got := reported()
		if len(got) != 1 || got[0].Stack[1].Line != caller || got[0].Count != variants*overflow.Count {
			t.Errorf("got %+v, want %d variants, shown through line %d", got, variants, caller)
		}
	}
	newFixture(t, "")
	runWith(t, "--report r.jsonl --generate-suppressions known", through(2), through(2, 3))
	expectOne(2, 3)
	if status := runWith(t, "--suppressions known", through(3), through(2, 3)); status != 0 {
		t.Errorf("the known calls give %d with\n%s", status, must(os.ReadFile("known")))
	}
	runWith(t, "--report r.jsonl --suppressions known", through(2, 3, 4))
	expectOne(4, 1)
}
