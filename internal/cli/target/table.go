package target

import (
	"fmt"
	"path/filepath"

	"clinic/internal/tool/debug/api"
)

// ValueTable returns an expression's value in each work-item of the group, as lines of a table.
func (s *Stop) ValueTable(expression api.Expression) ([]string, error) {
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

// StateTable returns the state and the place of each work-item of the group, as lines of a table.
func (s *Stop) StateTable() ([]string, error) {
	items, err := s.Service.WorkItems()
	rows := make([]row, len(items))
	for i, item := range items {
		rows[i] = row{item.Global, DescribeState(item)}
	}
	return s.table(rows), err
}

// DescribeState says what a work-item is doing, and where.
func DescribeState(item api.WorkItem) string {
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

// table merges neighbouring rows that have the same text into one line. The work-item in focus has a line of its own,
// which is marked:
//
//	  0 to 4  paused in scan, sort.cl:9
//	* 5       paused in scan, sort.cl:9
//	  6 to 7  not started
func (s *Stop) table(rows []row) []string {
	inFocus := func(r row) bool { return r.Item == s.Item.Global }
	var labels, texts []string
	width := 0
	for len(rows) > 0 {
		first := rows[0]
		n := 1
		for n < len(rows) && rows[n].Text == first.Text && !inFocus(first) && !inFocus(rows[n]) {
			n++
		}
		label := "  " + s.Name(first.Item)
		if inFocus(first) {
			label = "* " + s.Name(first.Item)
		}
		if n > 1 {
			label += " to " + s.Name(rows[n-1].Item)
		}
		labels = append(labels, label)
		texts = append(texts, first.Text)
		width = max(width, len(label))
		rows = rows[n:]
	}
	lines := make([]string, len(labels))
	for i := range lines {
		lines[i] = fmt.Sprintf("%-*s  %s", width, labels[i], texts[i])
	}
	return lines
}
