// Package export writes findings in the forms that other programs read, and reads JSON Lines again.
package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinic/internal/core/finding"
)

// A line is one line of JSON Lines: a finding, or the record of the run. That has the fields of a finding too,
// so that a script which takes it for one does not fail.
type line struct {
	finding.Finding
	Run *runRecord `json:"run,omitempty"`
}

// The kind and the severity of the line that has the runRecord.
const (
	runKind     finding.Kind     = "run"
	runSeverity finding.Severity = "note"
)

// A runRecord is what a report says beside its findings. A report has none if its run was complete and had no baseline,
// so that the report of a clean run is empty.
type runRecord struct {
	Ended       bool              `json:"ended"`
	Complete    bool              `json:"complete"`
	UsedOpenCL  bool              `json:"used_opencl"`
	Status      int               `json:"status"`
	Signal      string            `json:"signal,omitempty"`
	CutShort    string            `json:"cut_short,omitempty"`
	Failures    []string          `json:"failures,omitempty"`
	Unchecked   []string          `json:"unchecked,omitempty"`
	Truncated   bool              `json:"truncated,omitempty"`
	BuildErrors int               `json:"build_errors,omitempty"`
	Baseline    *finding.Baseline `json:"baseline,omitempty"`
}

// JSONLines writes one line for each finding, and then the record of the run if there is more to say.
func JSONLines(w io.Writer, outcome *finding.Outcome) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for i := range outcome.Findings {
		if err := encoder.Encode(outcome.Findings[i].Clone()); err != nil {
			return err
		}
	}
	remark := finding.Finding{Kind: runKind, Severity: runSeverity, Message: remarkOn(outcome)}
	if remark.Message == "" {
		return nil
	}
	return encoder.Encode(line{remark.Clone(), &runRecord{
		Ended: !outcome.Running, Complete: outcome.Complete(), UsedOpenCL: outcome.UsedOpenCL, Status: outcome.Status,
		Signal: outcome.Signal, CutShort: outcome.CutShort, Failures: outcome.Failures, Unchecked: outcome.Unchecked,
		Truncated: outcome.Truncated, BuildErrors: outcome.BuildErrors, Baseline: outcome.Baseline,
	}})
}

// remarkOn says why a report needs the record of its run, or nothing if it does not.
func remarkOn(outcome *finding.Outcome) string {
	switch {
	case outcome.Running:
		return finding.RunningNotice
	case !outcome.Complete():
		return "The run was not fully checked."
	case outcome.Truncated:
		return "There were further findings, too many to keep."
	case outcome.Status != 0:
		return fmt.Sprintf("The program exited with status %d.", outcome.Status)
	case !outcome.UsedOpenCL:
		return "The program never used OpenCL, so nothing was checked."
	case outcome.BuildErrors > 0:
		return "The compiler gave " + finding.Plural(outcome.BuildErrors, "error") + "."
	case outcome.Baseline != nil:
		return "The baseline has " + finding.Plural(len(outcome.Baseline.Stale), "stale rule") + "."
	}
	return ""
}

// ReadJSONLines returns the outcome that a report describes, as far as the format holds it.
func ReadJSONLines(path string) (*finding.Outcome, error) {
	content, err := os.ReadFile(path)
	if err == nil {
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read a report: %w", err)
	}
	outcome := &finding.Outcome{UsedOpenCL: true}
	number := 0
	hasRecord := false
	for text := range bytes.Lines(content) {
		number++
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		l, err := parseLine(text)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s:%d: this is not a line of clinic's report: %w", path, number, err)
		case l.Run == nil:
			outcome.Findings = append(outcome.Findings, l.Finding)
		case hasRecord:
			return nil, fmt.Errorf("%s:%d: this is a second run: name each report by itself", path, number)
		default:
			l.Run.copyTo(outcome)
			hasRecord = true
		}
	}
	return outcome, nil
}

func parseLine(text []byte) (l line, err error) {
	if err := json.Unmarshal(text, &l); err != nil {
		return l, err
	}
	if l.Run == nil && (l.Kind == "" || l.Severity != finding.Error && l.Severity != finding.Warning) {
		return l, errors.New(`it needs a "kind", and a "severity" that is error or warning`)
	}
	return l, nil
}

func (r *runRecord) copyTo(outcome *finding.Outcome) {
	outcome.Running = !r.Ended
	outcome.UsedOpenCL = r.UsedOpenCL
	outcome.Status = r.Status
	outcome.Signal = r.Signal
	outcome.CutShort = r.CutShort
	outcome.Failures = r.Failures
	outcome.Unchecked = r.Unchecked
	outcome.Truncated = r.Truncated
	outcome.BuildErrors = r.BuildErrors
	outcome.Baseline = r.Baseline
}
