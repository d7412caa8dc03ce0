package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"clinic/internal/core/finding"
	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/compare"
	"clinic/internal/tool/compare/forms"
	"clinic/internal/tool/session"
)

// compareForms runs two launch files. If their results differ, it reports the first store that differs.
func compareForms(s *session.Session, paths []string) error {
	var pair [2]*forms.Form
	if len(paths) != len(pair) {
		return errors.New("name two launch files")
	}
	for i, path := range paths {
		file, err := load(s, path)
		if err != nil {
			return unlessReported(err)
		}
		pair[i] = &forms.Form{Name: path, Job: &file.Job}
	}
	if err := forms.Pair(pair[0], pair[1]); err != nil {
		return err
	}
	for _, form := range pair {
		if !play(s, form.Job, func(*job.Job) (kernel.Result, error) { return kernel.Result{}, form.Run() }) {
			return nil
		}
		if form.Stop.Requested() {
			return fmt.Errorf("%s was stopped before it ended, so nothing was compared", form.Name)
		}
	}
	reportOutcome(s, pair[0], pair[1])
	return errors.Join(noteErrors(s, paths[0]), noteErrors(s, paths[1]))
}

// reportOutcome says whether two forms that have run agree.
func reportOutcome(s *session.Session, a, b *forms.Form) {
	near := compare.Nearness(s.Options.Compare.Tolerance())
	mismatch, own := forms.Mismatch(a, b, near)
	if mismatch == nil {
		note := fmt.Sprintf("%s and %s leave the same results", a.Name, b.Name)
		if near != nil {
			note += ", within the tolerance"
		}
		s.Reporter.Note(note)
		return
	}
	other := a
	if own == a {
		other = b
	}
	// Each form's places are lines of its own text, even if both came from one file.
	for _, related := range mismatch.Related {
		for i := range related.Stack {
			s.Reporter.LocateFrame(&related.Stack[i], other.Program.Source)
		}
	}
	s.Reporter.Report(*mismatch, own.Program.Source)
}

// noteErrors runs a launch file again, with the checks, because a bug in it may be why the results agree or differ.
// This is the only run of a comparison that is checked, so it is the only one that --checks and --kernels affect.
func noteErrors(s *session.Session, path string) error {
	if s.Options.Checks == 0 {
		return nil
	}
	file, err := load(s, path)
	if err != nil {
		return err
	}
	var kinds []string
	play(s, &file.Job, func(j *job.Job) (kernel.Result, error) {
		result, err := job.Plain(j)
		for _, f := range result.Findings {
			if f.Severity == finding.Error && !slices.Contains(kinds, string(f.Kind)) {
				kinds = append(kinds, string(f.Kind))
			}
		}
		return kernel.Result{}, err
	})
	if len(kinds) > 0 {
		s.Reporter.Note(fmt.Sprintf("%s has errors of its own (%s), which 'clinic kernel' shows",
			path, strings.Join(kinds, ", ")))
	}
	return nil
}
