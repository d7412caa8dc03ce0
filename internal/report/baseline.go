package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/report/suppress"
)

// loadBaseline returns the rules of --baseline. With --update-baseline, it first creates the file if that is missing.
func loadBaseline(o *options.Options) (suppress.Rules, error) {
	if o.Baseline == "" {
		return nil, nil
	}
	if _, err := os.Stat(o.Baseline); errors.Is(err, fs.ErrNotExist) {
		if !o.UpdateBaseline {
			return nil, fmt.Errorf("the baseline %s does not exist: add --update-baseline to make it", o.Baseline)
		}
		if err := replaceFile(o.Baseline, nil); err != nil {
			return nil, err
		}
	}
	return suppress.Load([]string{o.Baseline})
}

// isInBaseline tests a located finding against the baseline, and records which of its rules are thus not stale.
func (r *Reporter) isInBaseline(f *finding.Finding) bool {
	if rules := r.baseline.NewlyMatched(f); rules != nil {
		r.record(entry{MatchedRules: rules})
	}
	return r.baseline.Covers(f)
}

// findStaleRules completes the outcome of a run that has ended. A run that has not checked everything cannot tell
// whether a finding is gone.
func (c *console) findStaleRules(outcome *finding.Outcome, entries []entry) {
	narrowed := c.scope() != "" || c.options.On != ""
	checkedAll := outcome.Complete() && !outcome.Truncated && !outcome.Refused && outcome.BuildErrors == 0 && !narrowed
	if c.options.Baseline == "" || !checkedAll {
		return
	}
	matched := map[string]bool{}
	for _, e := range entries {
		for _, rule := range e.MatchedRules {
			matched[rule] = true
		}
	}
	stale, err := suppress.Stale(c.options.Baseline, matched)
	if err != nil {
		outcome.Failures = append(outcome.Failures, err.Error())
		return
	}
	outcome.Baseline = &finding.Baseline{File: c.options.Baseline, Stale: stale}
}

// updateBaseline moves the findings of an outcome into the baseline, if the user has asked for that. It removes the
// stale rules too, unless the program or one of its builds has failed, and so may have stopped short of their findings.
func (c *console) updateBaseline(outcome *finding.Outcome) error {
	if !c.options.UpdateBaseline || c.options.Baseline == "" {
		return nil
	}
	var stale []finding.StaleRule
	if outcome.Baseline != nil && outcome.Status == 0 && outcome.UsedOpenCL && !c.hadProbes {
		stale = outcome.Baseline.Stale
	}
	content, err := suppress.Update(c.options.Baseline, stale, outcome.Findings)
	if err == nil {
		err = replaceFile(c.options.Baseline, content)
	}
	if err != nil {
		return err
	}
	file := c.printer.Position(finding.Frame{File: c.options.Baseline}, 0)
	c.note(fmt.Sprintf("%s has gained %s, and lost %s", file,
		finding.Plural(len(outcome.Findings), "finding"), finding.Plural(len(stale), "stale rule")))
	outcome.Baselined += len(outcome.Findings)
	outcome.Findings = nil
	outcome.Baseline = nil
	return nil
}
