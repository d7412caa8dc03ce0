package target

import (
	"fmt"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
)

// A Stop is a stopped kernel or host, with the service that inspects it.
type Stop struct {
	api.Stop
	Service api.Service
	// PID is that of the process, or 0 if it is the program itself.
	PID int
	// Points are those that were hit.
	Points []*Point

	process *process
}

// InHost reports whether the host is stopped, and no kernel.
func (s *Stop) InHost() bool { return s.Reason == api.AtHostFinding }

// Variables returns the variables in some of a frame's scopes.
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

// Focus describes the work-item that has the focus, with its group and its launch.
func (s *Stop) Focus() string {
	var focus string
	if n := s.Launch.Dimensions; s.InHost() {
		focus = fmt.Sprintf("the host, at its %s %s", s.Finding.Kind, s.Finding.Severity)
	} else {
		item := &finding.WorkItem{Global: s.Item.Global[:n], Local: s.Item.Local[:n], Group: s.Group[:n]}
		focus = fmt.Sprintf("%v in launch %d of %s", item, s.Launch.Number, s.Launch.Kernel)
	}
	if s.PID != 0 {
		focus += fmt.Sprintf(", process %d", s.PID)
	}
	return focus
}

// Remarks returns what there is to say of a stop besides its place and its finding.
func (s *Stop) Remarks() []string {
	var remarks []string
	item := "Work-item " + s.Name(s.Item.Global)
	switch access := s.Access; {
	case s.Reason == api.HistoryStart:
		remarks = append(remarks, "There is no earlier history.")
	case s.Reason == api.LeftScope:
		remarks = append(remarks, item+" has returned from the call whose variable was watched.")
	case s.Reason == api.ItemEnded:
		remarks = append(remarks, item+" has ended.")
	case access != nil && access.Write:
		change := fmt.Sprintf("%s becomes %s", access.Old, access.New)
		remarks = append(remarks, fmt.Sprintf("%s writes %s: %s.", item, access.Expression, change))
	case access != nil:
		remarks = append(remarks, fmt.Sprintf("%s reads %s: %s.", item, access.Expression, access.New))
	}
	return append(remarks, s.Notes...)
}
