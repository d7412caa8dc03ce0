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

// A view is what the editor has been told of the present stop. A frame's or a container's number is its index here, plus 1.
type view struct {
	items      []api.WorkItem
	frames     []api.FrameID
	containers []*container
}

// hostThread stands for the program while no kernel is stopped, as an editor can only pause a thread.
var hostThread = dap.Thread{Id: 1, Name: "program"}

func numbered[T any](list []T, number int, what string) (element T, err error) {
	if number < 1 || number > len(list) {
		return element, fmt.Errorf("there is no %s %d at this stop", what, number)
	}
	return list[number-1], nil
}

// thread returns the ID of a work-item's thread. Some editors ask for a thread's name only once, so each name has its own.
func (s *server) thread(stop *target.Stop, item api.ID) int {
	name := stop.Name(item)
	if s.threadIDs[name] == 0 {
		s.threadIDs[name] = hostThread.Id + 1 + len(s.threadIDs)
	}
	return s.threadIDs[name]
}

func (s *server) digest(events []target.Event) {
	for _, event := range events {
		switch event := event.(type) {
		case *target.Stop:
			s.stopped(event)
		case target.Refusal:
			s.tell("important", event.Err.Error())
			// The editor was told that the kernel moves.
			if stop, err := s.target.Stopped(); err == nil {
				s.announce(stop, dap.StoppedEventBody{Reason: "step", Description: event.Err.Error()})
			}
		case target.Lost:
			s.view, s.motion = view{}, api.Continue
			s.tell("console", fmt.Sprintf("Process %d has ended.", event.PID))
			s.raise("continued", dap.ContinuedEventBody{ThreadId: hostThread.Id, AllThreadsContinued: true})
		case target.Changed:
			if event.Point.ID != target.Unnumbered {
				s.raise("breakpoint", dap.BreakpointEventBody{Reason: "changed", Breakpoint: s.breakpoint(event.Point)})
			}
			if problem := event.Point.Status.Problem; problem != "" {
				s.tell("important", "A breakpoint has no effect: "+problem)
			}
		case target.Exit:
			s.exited(event.Status)
		}
	}
}

func (s *server) stopped(stop *target.Stop) {
	points := s.log(stop)
	if len(points) == 0 && stop.Reason == api.AtBreakpoint && len(stop.Notes) == 0 && s.motion.Continues() && s.target.Resume(s.motion) == nil {
		return
	}
	body := dap.StoppedEventBody{Reason: "step"}
	switch stop.Reason {
	case api.AtFinding:
		body.Reason, body.Text, body.Description = "exception", findingMessage(stop), stop.Finding.Kind
	case api.Interrupted:
		body.Reason = "pause"
	case api.Focused:
		body.Reason = "goto"
	}
	for _, point := range points {
		if stop.Finding == nil {
			body.Reason = reason(point)
		}
		if point.ID != target.Unnumbered {
			body.HitBreakpointIds = append(body.HitBreakpointIds, point.ID)
		}
	}
	for _, remark := range stop.Remarks() {
		s.tell("console", remark)
	}
	s.announce(stop, body)
}

func reason(point *target.Point) string {
	switch {
	case point.ID == target.Unnumbered:
		return "entry"
	case point.Watch != nil:
		return "data breakpoint"
	case point.Function != "":
		return "function breakpoint"
	}
	return "breakpoint"
}

func (s *server) announce(stop *target.Stop, body dap.StoppedEventBody) {
	items, _ := stop.Service.WorkItems() // if the process has gone, news of that follows
	s.view = view{items: items}
	body.ThreadId, body.AllThreadsStopped = s.thread(stop, stop.Item.Global), true
	s.raise("stopped", body)
}

func moves(motion api.Motion) handler {
	return decoded(func(s *server, arguments dap.ContinueArguments) (any, error) {
		if !motion.Continues() {
			if err := s.focus(arguments.ThreadId); err != nil {
				return nil, err
			}
		}
		if err := s.target.Resume(motion); err != nil {
			return nil, err
		}
		s.view, s.motion = view{}, motion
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

func (s *server) item(id int) (*target.Stop, api.WorkItem, error) {
	stop, err := s.target.Stopped()
	if err != nil {
		return nil, api.WorkItem{}, err
	}
	for _, item := range s.view.items {
		if s.thread(stop, item.Global) == id {
			return stop, item, nil
		}
	}
	return nil, api.WorkItem{}, fmt.Errorf("there is no thread %d at this stop", id)
}

// frame returns a frame that the editor was given, or for 0 the innermost one in focus.
func (s *server) frame(number int) (*target.Stop, api.FrameID, error) {
	stop, err := s.target.Stopped()
	if err != nil {
		return nil, api.FrameID{}, err
	}
	if number == 0 {
		return stop, api.FrameID{Item: stop.Item.Global}, nil
	}
	frame, err := numbered(s.view.frames, number, "frame")
	return stop, frame, err
}

func (s *server) pause(json.RawMessage) (any, error) {
	return nil, s.target.Interrupt()
}

func (s *server) threads(json.RawMessage) (any, error) {
	stop, _ := s.target.Stopped()
	if stop == nil {
		return dap.ThreadsResponseBody{Threads: []dap.Thread{hostThread}}, nil
	}
	threads := make([]dap.Thread, len(s.view.items))
	for i, item := range s.view.items {
		threads[i] = dap.Thread{Id: s.thread(stop, item.Global), Name: "work-item " + stop.Name(item.Global)}
	}
	return dap.ThreadsResponseBody{Threads: threads}, nil
}

func (s *server) stackTrace(arguments dap.StackTraceArguments) (any, error) {
	stop, item, err := s.item(arguments.ThreadId)
	if err != nil {
		return nil, err
	}
	stack, err := stop.Service.Stack(item.Global)
	if err != nil {
		return nil, err
	}
	if len(stack) == 0 {
		stack = []api.Frame{{Function: "(ended)"}} // an editor evaluates and steps back only in a frame
	}
	body := dap.StackTraceResponseBody{StackFrames: []dap.StackFrame{}, TotalFrames: len(stack)}
	for depth := max(arguments.StartFrame, 0); depth < len(stack) && (arguments.Levels <= 0 || len(body.StackFrames) < arguments.Levels); depth++ {
		id, at := api.FrameID{Item: item.Global, Depth: depth}, stack[depth]
		if !slices.Contains(s.view.frames, id) {
			s.view.frames = append(s.view.frames, id)
		}
		frame := dap.StackFrame{Id: 1 + slices.Index(s.view.frames, id), Name: at.Function, Source: s.source(at.File)}
		if frame.Source != nil {
			frame.Line, frame.Column = s.lineOut(at.Line), column(stop, at)+origin(s.client.ColumnsStartAt1)
		}
		body.StackFrames = append(body.StackFrames, frame)
	}
	return body, nil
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
	lines := slices.DeleteFunc([]string{findingMessage(stop), f.Detail, f.Hint}, func(line string) bool { return line == "" })
	return dap.ExceptionInfoResponseBody{ExceptionId: f.Kind, Description: strings.Join(lines, "\n"), BreakMode: "always"}, nil
}

// findingMessage names the finding's place if that is not the line beside which the editor shows it.
func findingMessage(stop *target.Stop) string {
	f := stop.Finding
	if f.At.Line == 0 || f.At.File == stop.Item.At.File && f.At.Line == stop.Item.At.Line {
		return f.Message
	}
	return fmt.Sprintf("%s:%d: %s", filepath.Base(f.At.File), f.At.Line, f.Message)
}
