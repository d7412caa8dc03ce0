package report

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"clinic/internal/core/options"
)

func TestCrashOfGoFailsTheRun(t *testing.T) {
	if dir := os.Getenv(options.RunVariable); dir != "" {
		must(Open(options.Options{RunDir: dir}))
		go panic("planted")
		select {}
	}
	program := must(os.Executable())
	s := newFixture(t, "")
	run := s.launch()
	t.Setenv(options.RunVariable, run.Dir)
	if exec.Command(program, "-test.run", t.Name()).Run() == nil {
		t.Fatal("the process did not crash")
	}
	if status := run.Conclude(0); status != StatusFailure {
		t.Errorf("the status is %d", status)
	}
	s.expect(t, "a process crashed in clinic's code; please report it", 1)
}

func TestFailureAsksForAReportOnceWhateverItsStack(t *testing.T) {
	s := newFixture(t, "")
	r := s.process()
	r.Failure(errors.New("panic: boom\ngoroutine 1"))
	r.Failure(errors.New("panic: boom\ngoroutine 2"))
	s.expect(t, "internal error: panic: boom", 1)
	s.expect(t, "Please report it", 1)
}
