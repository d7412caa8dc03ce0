package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report/export"
	"clinic/internal/report/harness"
	"clinic/internal/report/page"
	"clinic/internal/report/profile/data"
	"clinic/internal/report/suppress"
	"clinic/internal/report/text"
)

// StatusFailure is the exit status when clinic could not do its job, as it is for env and timeout.
const StatusFailure = 125

// A console is the output of a run: standard error or the log, and the report files that the options name.
type console struct {
	options options.Options
	printer text.Printer
	stderr  io.Writer
	profile *data.Profile // once the run has ended, if it recorded one
	shown   int           // how many findings were due to be printed

	hadProbes bool // the program went on after a failed build
}

// newConsole opens the log, if there is one. It empties the log unless sharedLog says that another process of the run
// has done so.
func newConsole(o options.Options, stderr io.Writer, base string, sharedLog bool) (console, error) {
	if o.Log != "" {
		mode := os.O_WRONLY | os.O_CREATE | os.O_APPEND
		if !sharedLog {
			mode |= os.O_TRUNC
		}
		log, err := os.OpenFile(o.Log, mode, 0o666)
		if err != nil {
			return console{}, fmt.Errorf("cannot write the log: %w", err)
		}
		stderr = log
	}
	c := console{options: o, printer: newPrinter(o, stderr, base), stderr: stderr}
	for _, note := range o.Oclgrind.Notes {
		c.note(note)
	}
	return c, nil
}

// print writes a message with a single call, so that those of several processes do not mix.
// It ignores a failure: if standard error is closed, the reports and the exit status still give the result.
func (c *console) print(message string) { _, _ = io.WriteString(c.stderr, message) }

// say prints a message that has no place in a source.
func (c *console) say(label, message string) {
	c.print(c.printer.Headline(finding.Frame{}, label, message))
}

func (c *console) note(message string) { c.say("note", message) }

func (c *console) warn(message string) { c.say(string(finding.Warning), message) }

func (c *console) printError(err error) { c.say(string(finding.Error), err.Error()) }

func (c *console) printFinding(f *finding.Finding) {
	c.shown++
	if c.shown == c.options.MaxPrinted+1 {
		c.note("further findings are only in the summary and the reports")
	}
	if c.shown > c.options.MaxPrinted {
		return
	}
	message := c.printer.Finding(f)
	if advice := suppress.Advice(f); advice != "" {
		message += c.printer.Headline(f.Place(), "note", advice)
	}
	c.print(message)
}

// conclude writes the reports and the summary of a run. It takes the program's exit status, and returns the run's.
func (c *console) conclude(outcome *finding.Outcome, status int) int {
	failed := len(outcome.Failures) > 0
	outcome.Status = status & 0xff
	suppressionsErr := c.writeSuppressions(outcome.Findings)
	baselineErr := c.updateBaseline(outcome) // before the reports, which leave out what the baseline has
	for _, err := range []error{suppressionsErr, baselineErr, c.writeReports(outcome)} {
		if err != nil {
			c.printError(err)
			failed = true
		}
	}
	if !outcome.Refused || len(outcome.Findings) > 0 { // a refusal must not be followed by "no errors"
		c.print(c.printer.Summary(outcome, c.scope()))
	}
	switch {
	case outcome.Status != 0:
		return status
	case failed:
		return StatusFailure
	case finding.Count(outcome.Findings, finding.Error) > 0:
		return c.options.ErrorExitCode
	}
	return 0
}

// scope names the flags that narrowed the checks, to remind the reader of a summary that not everything was checked.
func (c *console) scope() string {
	var flags []string
	if c.options.Checks&options.AllChecks != options.AllChecks {
		flags = append(flags, "--checks "+c.options.Checks.String())
	}
	if c.options.Kernels != nil {
		flags = append(flags, "--kernels "+c.options.Kernels.String())
	}
	if flags == nil {
		return ""
	}
	return " (with " + strings.Join(flags, " ") + ")"
}

// prepareFiles writes empty reports. That shows early whether the files can be written, and leaves no report
// of an earlier run.
func (c *console) prepareFiles() error {
	if err := c.writeSuppressions(nil); err != nil {
		return err
	}
	return c.writeReportsSoFar(&finding.Outcome{})
}

// writeReportsSoFar writes reports that say that the run has not ended, as they are the last ones if it is killed.
func (c *console) writeReportsSoFar(outcome *finding.Outcome) error {
	outcome.Running = true
	return c.writeReports(outcome)
}

func (c *console) writeReports(outcome *finding.Outcome) (failures error) {
	for _, path := range c.options.Reports {
		err := replaceWith(path, func(w io.Writer) error { return c.writeReport(w, filepath.Ext(path), outcome) })
		failures = errors.Join(failures, err)
	}
	return failures
}

func (c *console) writeReport(w io.Writer, extension string, outcome *finding.Outcome) error {
	switch extension {
	case options.SARIF:
		return export.SARIF(w, outcome, c.printer.Base)
	case options.HTML:
		return page.Write(w, page.Run{
			Outcome: outcome, Profile: c.profile, Base: c.printer.Base, Scope: c.scope(),
			Command: harness.CommandLine(os.Args),
		})
	}
	return export.JSONLines(w, outcome)
}

func (c *console) writeSuppressions(findings []finding.Finding) error {
	path := c.options.GenerateSuppressions
	if path == "" {
		return nil
	}
	content, err := suppress.Extend(path, findings, isAmong(path, c.options.Suppressions))
	if err != nil {
		return err
	}
	return replaceFile(path, content)
}

// isAmong reports whether any of some paths leads to the same file as one path.
func isAmong(path string, paths []string) bool {
	file, _ := os.Stat(path) // a file that is missing is the same as no other
	return slices.ContainsFunc(paths, func(other string) bool {
		candidate, _ := os.Stat(other)
		return os.SameFile(file, candidate)
	})
}
