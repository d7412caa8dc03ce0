package report

import (
	"fmt"

	"clinic/internal/core/finding"
	"clinic/internal/report/lcov"
)

// prepareCoverage writes an empty file. That shows early whether it can be written, and leaves none of an earlier run.
func (r *Run) prepareCoverage() error {
	if r.options.Coverage == "" {
		return nil
	}
	return replaceFile(r.options.Coverage, nil)
}

// concludeCoverage writes the file of --coverage, and gives the outcome its totals.
func (r *Run) concludeCoverage(outcome *finding.Outcome) error {
	if r.options.Coverage == "" {
		return nil
	}
	coverage, err := lcov.Read(r.Dir)
	if err != nil {
		return fmt.Errorf("cannot read the coverage: %w", err)
	}
	outcome.Coverage = coverage.Totals()
	return replaceFile(r.options.Coverage, coverage.Tracefile())
}
