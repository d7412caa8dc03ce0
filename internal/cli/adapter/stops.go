package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

func (s *server) handleEvents(events []target.Event) {
	for _, event := range events {
		switch event := event.(type) {
		case *target.Stop:
			s.stopped(event)
		case target.MotionRefused:
			s.printToConsole("important", event.Err.Error())
			// The editor was told that the kernel is running, so it needs another stop.
			if stop, err := s.target.Stopped(); err == nil {
				s.sendStopped(stop, dap.StoppedEventBody{Reason: "step", Description: event.Err.Error()})
			}
		case target.ProcessLost:
			s.beginMotion()
			s.printToConsole("console", fmt.Sprintf("Process %d has ended.", event.PID))
			s.queueEvent("continued", dap.ContinuedEventBody{ThreadId: hostThread.Id, AllThreadsContinued: true})
		case target.PointChanged:
			if event.Point.ID != target.InternalID {
				body := dap.BreakpointEventBody{Reason: "changed", Breakpoint: s.breakpoint(event.Point)}
				s.queueEvent("breakpoint", body)
			}
			if problem := event.Point.Status.Problem; problem != "" {
				s.printToConsole("important", "A breakpoint has no effect: "+problem)
			}
		case target.PointExpired:
			body := dap.BreakpointEventBody{Reason: "removed", Breakpoint: s.breakpoint(event.Point)}
			s.queueEvent("breakpoint", body)
		case target.Output:
			s.queueEvent("output", dap.OutputEventBody{Category: "console", Output: string(event)})
		case target.Exit:
			s.exited(event.Status)
		}
	}
}

func (s *server) stopped(stop *target.Stop) {
	body := dap.StoppedEventBody{Reason: "step"}
	switch stop.Reason {
	case api.AtFinding, api.AtHostFinding:
		body.Reason = "exception"
		body.Text = findingMessage(stop)
		body.Description = stop.Finding.Kind
	case api.Interrupted:
		body.Reason = "pause"
	case api.Focused:
		body.Reason = "goto"
	}
	for _, point := range stop.Points {
		if stop.Finding == nil {
			body.Reason = stopReason(point)
		}
		if point.ID != target.InternalID {
			body.HitBreakpointIds = append(body.HitBreakpointIds, point.ID)
		}
	}
	for _, remark := range stop.Remarks() {
		s.printToConsole("console", remark)
	}
	s.sendStopped(stop, body)
}

func stopReason(point *target.Point) string {
	switch {
	case point.ID == target.InternalID:
		return "entry"
	case point.Watch != nil:
		return "data breakpoint"
	case point.Function != "":
		return "function breakpoint"
	}
	return "breakpoint"
}

func (s *server) sendStopped(stop *target.Stop, body dap.StoppedEventBody) {
	items, _ := stop.Service.WorkItems() // if the process has gone, a notification follows
	if stop.InHost() {
		items = []api.WorkItem{stop.Item} // which stands for the host's thread
	}
	s.view = view{items: items}
	body.ThreadId = s.thread(stop, stop.Item.Global)
	body.AllThreadsStopped = true
	s.queueEvent("stopped", body)
}

// beginMotion notes that the kernel has left its stop, which makes the numbers of the view invalid.
func (s *server) beginMotion() { s.view = view{} }

// motionHandler returns the handler of a request to step or to continue.
func motionHandler(motion api.Motion) handler {
	return decoded(func(s *server, arguments dap.ContinueArguments) (any, error) {
		if !motion.Continues() {
			if err := s.focus(arguments.ThreadId); err != nil {
				return nil, err
			}
		}
		if err := s.target.Resume(motion); err != nil {
			return nil, err
		}
		s.beginMotion()
		if motion == api.Continue {
			return dap.ContinueResponseBody{AllThreadsContinued: true}, nil
		}
		return nil, nil
	})
}

// focus makes a thread the one that steps.
func (s *server) focus(id int) error {
	stop, item, err := s.item(id)
	if err != nil || item.Global == stop.Item.Global {
		return err
	}
	focused, err := stop.Service.Focus(item.Global) // within the group, so nothing runs
	if err == nil {
		stop.Stop = focused
	}
	return err
}

func (s *server) pause(json.RawMessage) (any, error) {
	return nil, s.target.Interrupt()
}

func (s *server) exceptionInfo(json.RawMessage) (any, error) {
	stop, err := s.target.Stopped()
	if err != nil {
		return nil, err
	}
	f := stop.Finding
	if f == nil {
		return nil, errors.New("the kernel has not stopped at a finding")
	}
	lines := []string{findingMessage(stop), f.Detail, f.Hint}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return dap.ExceptionInfoResponseBody{
		ExceptionId: f.Kind, Description: strings.Join(lines, "\n"), BreakMode: "always",
	}, nil
}

// findingMessage returns the message of a stop's finding. The editor shows it beside the line of the stop,
// so if the finding is about another line, the message starts with that.
func findingMessage(stop *target.Stop) string {
	f := stop.Finding
	if f.At.Line == 0 || stop.InHost() || f.At.File == stop.Item.At.File && f.At.Line == stop.Item.At.Line {
		return f.Message
	}
	return fmt.Sprintf("%s:%d: %s", filepath.Base(f.At.File), f.At.Line, f.Message)
}
