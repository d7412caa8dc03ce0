package report

import (
	"clinic/internal/core/finding"
	"clinic/internal/report/harness"
)

// A meeting says that a test has met the finding of an entry.
type meeting struct {
	Entry int // an index among the entries of the process
	// Test is one of several that the process runs. It is empty for the test of the whole process.
	Test string
}

// testOf returns the meeting.Test of a finding that is being reported.
func testOf(f *finding.Finding) string {
	if len(f.Tests) == 0 {
		return ""
	}
	return f.Tests[0]
}

// NameProcess gives the findings of this process another test than its command line.
func (r *Reporter) NameProcess(name string) {
	r.processTest = func() harness.Test { return harness.Test{Name: name} }
}

// resolveTest returns the test that a meeting.Test stands for.
func (r *Reporter) resolveTest(test string) harness.Test {
	if test == "" {
		return r.processTest()
	}
	return harness.Test{Name: test, FromRunner: true}
}

// nameTest gives a new entry its test. A finding that is left out needs none, which spares looking up the name.
func (r *Reporter) nameTest(e *entry, test string) {
	if e.LeftOut == notLeftOut {
		resolved := r.resolveTest(test)
		e.Finding.Tests = []string{resolved.Name}
		e.TestFromRunner = resolved.FromRunner
	}
}

// meetAgain records that a test has met a finding which has an entry already, unless that is known.
func (r *Reporter) meetAgain(m meeting, s *share, programSource string) {
	if r.meetings[m] {
		return
	}
	r.meetings[m] = true
	if s.leftOut == notLeftOut {
		test := r.resolveTest(m.Test)
		r.record(entry{MetAgain: &meeting{m.Entry, test.Name}, TestFromRunner: test.FromRunner})
		r.failTest(m.Test, s, programSource)
	}
}

// failTest passes an error on to pytest's plugin, under --fail-tests.
func (r *Reporter) failTest(test string, s *share, programSource string) {
	if !r.options.FailTests || r.journal == nil || s.Severity != finding.Error || s.leftOut != notLeftOut {
		return
	}
	plain := r.printer
	plain.Color = false
	e := r.entryOf(s, nil, programSource)
	r.checkJournal(harness.FailTest(r.journal.dir, r.resolveTest(test).Name, plain.Finding(&e.Finding)))
}

// resolveMeetings takes the entries of one process, and adds the further tests to their findings.
func resolveMeetings(entries []entry) []entry {
	resolved := make([]entry, len(entries))
	for i, e := range entries {
		resolved[i] = e
		resolved[i].Finding.Tests = append([]string(nil), e.Finding.Tests...)
		if m := e.MetAgain; m != nil {
			resolved[m.Entry].Finding.Tests = append(resolved[m.Entry].Finding.Tests, m.Test)
		}
	}
	return resolved
}
