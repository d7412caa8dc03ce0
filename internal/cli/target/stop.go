package target

import (
	"fmt"
	"path/filepath"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
)

// A Stop is a stopped kernel, with the service that inspects it.
type Stop struct {
	api.Stop
	Service api.Service
	// PID is that of the process, or 0 if it is the program itself.
	PID int
	// Points are those that were hit.
	Points []*Point

	process *process
}

// Variables returns those of some scopes of a frame.
func (s *Stop) Variables(frame api.FrameID, scopeNames ...string) (all []api.Variable, err error) {
	scopes, err := s.Service.Scopes(frame)
	for _, scope := range scopes {
		if slices.Contains(scopeNames, scope.Name) {
			all = append(all, scope.Variables...)
		}
	}
	return all, err
}

// Name writes an ID as findings do, with a number for each dimension of the launch.
func (s *Stop) Name(id api.ID) string { return finding.Tuple(id[:s.Launch.Dimensions]) }

// Focus says which work-item has the focus.
func (s *Stop) Focus() string {
	focus := fmt.Sprintf("work-item %s, local %s, of group %s in launch %d of %s",
		s.Name(s.Item.Global), s.Name(s.Item.Local), s.Name(s.Group), s.Launch.Number, s.Launch.Kernel)
	if s.PID != 0 {
		focus += fmt.Sprintf(", process %d", s.PID)
	}
	return focus
}

// Remarks returns what there is to say of a stop besides its place and its finding.
func (s *Stop) Remarks() []string {
	var remarks []string
	switch access := s.Access; {
	case s.Reason == api.HistoryStart:
		remarks = append(remarks, "There is no earlier history.")
	case s.Reason == api.ItemEnded:
		remarks = append(remarks, fmt.Sprintf("Work-item %s has ended.", s.Name(s.Item.Global)))
	case access != nil && access.Write:
		remarks = append(remarks, fmt.Sprintf("Work-item %s writes %s: %s becomes %s.", s.Name(s.Item.Global), access.Expression, access.Old, access.New))
	case access != nil:
		remarks = append(remarks, fmt.Sprintf("Work-item %s reads %s: %s.", s.Name(s.Item.Global), access.Expression, access.New))
	}
	return append(remarks, s.Notes...)
}

// Across returns an expression's value in each work-item of the group, as lines of a table.
func (s *Stop) Across(expression api.Expression) ([]string, error) {
	values, err := s.Service.EvaluateGroup(expression)
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(values))
	for i, value := range values {
		rows[i] = row{value.Global, value.Value}
		if value.Problem != "" {
			rows[i].Text = "<" + value.Problem + ">"
		} else if value.When != "" {
			rows[i].Text += " (" + value.When + ")"
		}
	}
	return s.table(rows), nil
}

// Standings returns where each work-item of the group stands, as lines of a table.
func (s *Stop) Standings() ([]string, error) {
	items, err := s.Service.WorkItems()
	rows := make([]row, len(items))
	for i, item := range items {
		rows[i] = row{item.Global, Standing(item)}
	}
	return s.table(rows), err
}

// Standing says what a work-item is doing, and where.
func Standing(item api.WorkItem) string {
	if item.State == api.Ended || item.State == api.NotStarted {
		return string(item.State)
	}
	return fmt.Sprintf("%s in %s, %s:%d", item.State, item.At.Function, filepath.Base(item.At.File), item.At.Line)
}

// A row says something of one work-item.
type row struct {
	Item api.ID
	Text string
}

// table gives one line to each series of rows that say the same, and marks the work-item in focus.
func (s *Stop) table(rows []row) []string {
	var labels, texts []string
	width := 0
	for len(rows) > 0 {
		mark, n := "  ", 1
		if rows[0].Item == s.Item.Global {
			mark = "* "
		}
		for mark == "  " && n < len(rows) && rows[n].Text == rows[0].Text && rows[n].Item != s.Item.Global {
			n++
		}
		label := mark + s.Name(rows[0].Item)
		if n > 1 {
			label += " to " + s.Name(rows[n-1].Item)
		}
		labels, texts, width = append(labels, label), append(texts, rows[0].Text), max(width, len(label))
		rows = rows[n:]
	}
	for i := range labels {
		labels[i] = fmt.Sprintf("%-*s  %s", width, labels[i], texts[i])
	}
	return labels
}
