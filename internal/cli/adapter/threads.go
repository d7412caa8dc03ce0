package adapter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// A view is what the editor has been told of the present stop. The editor knows a frame or a container by a number,
// which is its index here plus 1.
type view struct {
	items      []api.WorkItem
	frames     []api.FrameID
	ofHost     []api.FrameID // those of the frames that are the host's
	containers []*container
}

// hostThread stands for the program while no kernel is stopped, as an editor can only pause a thread.
var hostThread = dap.Thread{Id: 1, Name: "program"}

// numbered returns an element by its number, which counts from 1. what names the elements in an error.
func numbered[T any](list []T, number int, what string) (element T, err error) {
	if number < 1 || number > len(list) {
		return element, fmt.Errorf("there is no %s %d at this stop", what, number)
	}
	return list[number-1], nil
}

// thread returns the ID of a work-item's thread. Some editors ask for a thread's name only once,
// so an ID is never used again for another name.
func (s *server) thread(stop *target.Stop, item api.ID) int {
	if stop.InHost() {
		return hostThread.Id
	}
	name := stop.Name(item)
	if s.threadIDs[name] == 0 {
		s.threadIDs[name] = hostThread.Id + 1 + len(s.threadIDs)
	}
	return s.threadIDs[name]
}

// item returns the work-item that a thread stands for.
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

func (s *server) threads(json.RawMessage) (any, error) {
	stop, _ := s.target.Stopped()
	if stop == nil || stop.InHost() {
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
	for depth := max(arguments.StartFrame, 0); depth < len(stack); depth++ {
		if arguments.Levels > 0 && len(body.StackFrames) == arguments.Levels {
			break
		}
		id := api.FrameID{Item: item.Global, Depth: depth}
		at := stack[depth]
		if !slices.Contains(s.view.frames, id) {
			s.view.frames = append(s.view.frames, id)
		}
		frame := dap.StackFrame{Id: 1 + slices.Index(s.view.frames, id), Name: at.Function, Source: s.source(at.File)}
		if at.Host {
			frame.Name = cmp.Or(at.Function, filepath.Base(at.Module))
			s.view.ofHost = append(s.view.ofHost, id)
		}
		if at.Host && !stop.InHost() {
			frame.PresentationHint = "subtle"
		}
		if frame.Source != nil {
			frame.Line = s.lineToEditor(at.Line)
			frame.Column = utf16Column(stop, at) + origin(s.client.ColumnsStartAt1)
		}
		body.StackFrames = append(body.StackFrames, frame)
	}
	return body, nil
}
