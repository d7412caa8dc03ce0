package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/core/options"
	"clinic/internal/core/source"
	"clinic/internal/report/export"
)

// maxNamedReports is how many unfinished reports the summary names.
const maxNamedReports = 5

// Merge joins the JSON Lines reports of several runs. It prints their findings and one summary, writes the reports
// that the options name, and returns the status to exit with.
func Merge(o options.Options, paths []string, stderr io.Writer) (status int, err error) {
	base, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	// CLINIC_OPTIONS may have flags for runs, which must not take effect here.
	c, err := newConsole(o.ForMerge(), stderr, base, false)
	if err != nil {
		return 0, err
	}
	merged, err := c.readReports(paths)
	if err != nil {
		return 0, err
	}
	local := localFiles{base: base, paths: map[string]string{}}
	for i := range merged.Findings {
		local.relocate(&merged.Findings[i])
	}
	merged.Findings = finding.MergeBy(merged.Findings, local.siteOf)
	for i := range merged.Findings {
		c.printFinding(&merged.Findings[i])
	}
	if !merged.Complete() {
		merged.Status = cmp.Or(merged.Status, StatusFailure)
	}
	return c.conclude(merged, merged.Status), nil
}

// readReports sums up some reports, and leaves their findings unmerged.
func (c *console) readReports(paths []string) (*finding.Outcome, error) {
	merged := &finding.Outcome{SeveralTests: true}
	var unfinished []string
	for i, path := range paths {
		switch {
		case !strings.EqualFold(filepath.Ext(path), options.JSONLines):
			return nil, fmt.Errorf("cannot merge %s: let each run write a report whose name ends in %s",
				path, options.JSONLines)
		case isAmong(path, c.options.Reports):
			return nil, fmt.Errorf("%s is both one of the reports to merge and the result", path)
		case isAmong(path, paths[:i]):
			continue
		}
		outcome, err := export.ReadJSONLines(path)
		if err != nil {
			return nil, err
		}
		if !outcome.Complete() {
			unfinished = append(unfinished, path)
		}
		if outcome.Status != 0 {
			c.note(fmt.Sprintf("%s: the program exited with status %d", path, outcome.Status))
		}
		if i == 0 {
			merged.Baseline = outcome.Baseline
		}
		addOutcome(merged, outcome)
	}
	if unfinished != nil {
		merged.CutShort = "no complete run has written " + finding.FirstFew(unfinished, maxNamedReports)
	}
	return merged, nil
}

func addOutcome(sum, outcome *finding.Outcome) {
	sum.Findings = append(sum.Findings, outcome.Findings...)
	sum.Failures = append(sum.Failures, outcome.Failures...)
	sum.Unchecked = append(sum.Unchecked, outcome.Unchecked...)
	sum.BuildErrors += outcome.BuildErrors
	sum.Truncated = sum.Truncated || outcome.Truncated
	sum.UsedOpenCL = sum.UsedOpenCL || outcome.UsedOpenCL || outcome.Running
	sum.Status = cmp.Or(sum.Status, outcome.Status)
	if sum.Baseline == nil || outcome.Baseline == nil {
		sum.Baseline = nil
		return
	}
	// A rule is stale only if it is in every run.
	stale := map[string]bool{}
	for _, rule := range outcome.Baseline.Stale {
		stale[rule.Rule] = true
	}
	sum.Baseline.Stale = slices.DeleteFunc(sum.Baseline.Stale, func(r finding.StaleRule) bool { return !stale[r.Rule] })
}

// A portableSite is a site without directories, unless its file is below the working directory. Each machine may keep
// its checkout and its cache in another one. The text of the line tells apart files that have the same name.
type portableSite struct {
	finding.Site
	source string
}

func (l *localFiles) siteOf(f *finding.Finding) portableSite {
	site, place := f.Site(), f.Place()
	if name := filepath.Base(site.File); name == source.SavedName || !strings.HasPrefix(site.File, l.base+"/") {
		site.File = name
	}
	if site.Caller != "" {
		site.Caller = place.Function + " " + filepath.Base(place.Module)
	}
	return portableSite{site, place.Source}
}

// localFiles finds the files of other checkouts under the working directory, so that the merged reports can give
// relative paths and show the source.
type localFiles struct {
	base  string
	paths map[string]string // by the path in a report
}

func (l *localFiles) relocate(f *finding.Finding) {
	stacks := []finding.Stack{f.Stack, f.HostStack}
	for _, related := range f.Related {
		stacks = append(stacks, related.Stack)
	}
	for _, stack := range stacks {
		for i, frame := range stack {
			if frame.Source == "" || frame.Line < 1 {
				continue
			}
			if l.paths[frame.File] == "" {
				l.paths[frame.File] = l.find(frame)
			}
			stack[i].File = l.paths[frame.File]
		}
	}
}

// find drops the leading directories of a frame's file until the rest leads to a file that has the frame's line.
// If there is none, it returns the file as it is.
func (l *localFiles) find(frame finding.Frame) string {
	for tail, more := frame.File, true; more; _, tail, more = strings.Cut(tail, "/") {
		path := filepath.Join(l.base, tail)
		if lines := source.ReadLines(path); frame.Line <= len(lines) && lines[frame.Line-1] == frame.Source {
			return path
		}
	}
	return frame.File
}
