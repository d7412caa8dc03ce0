package page

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/core/source"
	"clinic/internal/report/profile/data"
	"clinic/internal/report/text"
)

const (
	// A file with kernels is shown whole if it has at most this many lines.
	// Of any other file, the page shows the marked lines with contextLines on each side.
	maxWholeFile = 300
	contextLines = 4
	// maxLineBytes cuts a generated or minified line.
	maxLineBytes = 400
)

// A listing shows a file as a heat map. Its marked lines are those that have findings or figures of the profile.
type listing struct {
	Name string
	Rows []*row

	id         int
	path       string
	hasKernels bool
	marked     map[int]*row
}

// A row is a line of a file.
type row struct {
	Number   int
	Text     string
	Anchor   string
	AfterGap bool
	// Heat is from 0 to 1. It stands for time if there is a model, and otherwise for how often findings happened.
	Heat     float64
	Seconds  float64
	Count    uint64
	Findings []*finding.Finding
	Advice   []lead
	data.Counters
}

// listings gathers the files of a page.
type listings struct {
	printer text.Printer
	all     []*listing
}

// mark returns the row of a line and a link to it. text is what the line held during the run.
// For a place that has no line, it returns a row that is not shown.
func (s *listings) mark(file string, line int, text string, inKernel bool) (*row, link) {
	if file == "" || line < 1 {
		return new(row), link{}
	}
	i := slices.IndexFunc(s.all, func(l *listing) bool { return l.path == file })
	if i < 0 {
		i = len(s.all)
		name := s.printer.Position(finding.Frame{File: file}, 0)
		s.all = append(s.all, &listing{Name: name, id: i, path: file, marked: map[int]*row{}})
	}
	l := s.all[i]
	l.hasKernels = l.hasKernels || inKernel
	if l.marked[line] == nil {
		l.marked[line] = &row{Number: line, Text: text, Anchor: fmt.Sprintf("file%d-line%d", l.id, line)}
	}
	return l.marked[line], link{s.printer.Position(finding.Frame{File: file, Line: line}, 0), l.marked[line].Anchor}
}

func (s *listings) addFinding(f *finding.Finding) link {
	place := f.Place()
	if place.Source == "" { // the file is not at hand
		return link{}
	}
	r, to := s.mark(place.File, place.Line, place.Source, !f.OnHost())
	r.Findings = append(r.Findings, f)
	r.Count += f.Count
	return to
}

func (s *listings) addLine(line *data.Line) {
	r, _ := s.mark(line.File, line.Line, line.Source, true)
	r.Seconds += line.Seconds
	r.Add(&line.Counters, 1)
}

func (s *listings) addAdvice(a data.Advice, saving string) lead {
	r, to := s.mark(a.File, a.Line, a.Source, true)
	added := lead{a, to, saving}
	r.Advice = append(r.Advice, added)
	return added
}

// finish reads the files, and scales the heat to the hottest line of all.
func (s *listings) finish(m *model) []*listing {
	weight := func(r *row) float64 {
		if m != nil {
			return r.Seconds
		}
		return math.Log1p(float64(r.Count))
	}
	var hottest float64
	for _, l := range s.all {
		for _, r := range l.marked {
			hottest = max(hottest, weight(r))
		}
	}
	for _, l := range s.all {
		for _, r := range l.marked {
			r.Heat = weight(r) / cmp.Or(hottest, 1)
		}
		l.fill(source.ReadLines(l.path))
	}
	return s.all
}

// fill makes the listing's rows from the marked ones and the file's lines around them.
func (l *listing) fill(lines []string) {
	for n, r := range l.marked {
		if r.Text != "" && (n > len(lines) || lines[n-1] != r.Text) {
			lines = nil // the file has changed since, so its lines are not those that ran
		}
	}
	reach := contextLines
	if l.hasKernels && len(lines) <= maxWholeFile {
		reach = len(lines)
	}
	rows := maps.Clone(l.marked)
	for marked := range l.marked {
		for n := max(marked-reach, 1); n <= min(marked+reach, len(lines)); n++ {
			if rows[n] == nil {
				rows[n] = &row{Number: n, Text: lines[n-1]}
			}
		}
	}
	for _, n := range slices.Sorted(maps.Keys(rows)) {
		r := rows[n]
		r.AfterGap = n > 1 && rows[n-1] == nil
		if len(r.Text) > maxLineBytes {
			r.Text = fmt.Sprintf("%.*s…", maxLineBytes, r.Text)
		}
		l.Rows = append(l.Rows, r)
	}
}
