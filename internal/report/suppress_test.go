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
