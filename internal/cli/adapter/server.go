// Package adapter speaks the Debug Adapter Protocol (DAP) to an editor.
//
// It only translates: a request becomes calls of package target, or of the api.Service of the stopped process, and the
// target's events become the protocol's. The threads that the editor sees are the work-items of the stopped group.
package adapter

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/sys/process"
	"clinic/internal/tool/debug/api"
)

// pollInterval is how soon the editor learns that a running kernel has code for a breakpoint.
const pollInterval = 500 * time.Millisecond

// A server has one goroutine that owns all its state, and that takes turns between the editor's requests and
// the target's notifications. No request waits for the program. One more goroutine reads requests, and two pass on
// the program's output; they share only the sender.
type server struct {
	sender *sender
	target *target.Target
	client dap.InitializeRequestArguments
	paths  pathMap

	// queued events go out after the response to the request that caused them.
	queued []event
	// configured is set by configurationDone. Until then, launches wait.
	configured bool
	launched   bool
	done       bool
	output     *output // nil unless the program runs

	points    map[string][]*target.Point // by list: one for each file, one for functions and one for data
	watches   []target.Watch             // by dataId
	threadIDs map[string]int             // by name
	view      view
}

type event struct {
	name string
	body any
}

// A handler answers a request with the body of the response, or nil.
type handler func(s *server, arguments json.RawMessage) (any, error)

var handlers = map[string]handler{
	"initialize":        (*server).initialize,
	"launch":            decoded((*server).launch),
	"configurationDone": (*server).configurationDone,
	"terminate":         (*server).terminate,
	"disconnect":        (*server).disconnect,

	"setBreakpoints":          decoded((*server).setBreakpoints),
	"setFunctionBreakpoints":  decoded((*server).setFunctionBreakpoints),
	"setExceptionBreakpoints": decoded((*server).setExceptionBreakpoints),
	"dataBreakpointInfo":      decoded((*server).dataBreakpointInfo),
	"setDataBreakpoints":      decoded((*server).setDataBreakpoints),

	"continue":        motionHandler(api.Continue),
	"next":            motionHandler(api.StepOver),
	"stepIn":          motionHandler(api.StepInto),
	"stepOut":         motionHandler(api.StepOut),
	"stepBack":        motionHandler(api.ReverseStepOver),
	"reverseContinue": motionHandler(api.ReverseContinue),
	"pause":           (*server).pause,

	"threads":       (*server).threads,
	"stackTrace":    decoded((*server).stackTrace),
	"exceptionInfo": (*server).exceptionInfo,
	"scopes":        decoded((*server).scopes),
	"variables":     decoded((*server).variables),
	"setVariable":   decoded((*server).setVariable),
	"evaluate":      decoded((*server).evaluate),
	"setExpression": decoded((*server).setExpression),
	"readMemory":    decoded((*server).readMemory),
}

// decoded returns the handler that decodes a request's arguments into the type that handle takes.
func decoded[Arguments any](handle func(*server, Arguments) (any, error)) handler {
	return func(s *server, text json.RawMessage) (any, error) {
		var arguments Arguments
		if err := json.Unmarshal(text, &arguments); err != nil {
			return nil, fmt.Errorf("the request's arguments are wrong: %w", err)
		}
		return handle(s, arguments)
	}
}

// Serve debugs one program for an editor, until that disconnects or goes away.
func Serve(in io.Reader, out io.Writer) error {
	s := &server{
		sender: &sender{out: out}, target: target.New(),
		points: map[string][]*target.Point{}, threadIDs: map[string]int{},
	}
	defer s.kill()
	endings := make(chan os.Signal, 1)
	signal.Notify(endings, process.Hangup, os.Interrupt, process.Terminate, process.BrokenPipe)
	defer signal.Stop(endings)
	requests := make(chan request)
	failure := make(chan error, 1)
	go func() { failure <- readRequests(in, requests) }()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()

	for !s.done {
		var notifications <-chan target.Notification
		if s.configured {
			notifications = s.target.Notifications()
		}
		select {
		case r := <-requests:
			s.answer(r)
		case notification := <-notifications:
			s.handleEvents(notification())
		case <-ticker.C:
			s.handleEvents(s.target.Poll())
		case <-endings:
			return nil
		case err := <-failure:
			return err
		}
		for _, e := range s.queued {
			s.sender.event(e.name, e.body)
		}
		s.queued = nil
	}
	return nil
}

func (s *server) answer(r request) {
	handle, ok := handlers[r.Command]
	if !ok {
		s.sender.respond(r, nil, fmt.Errorf("clinic does not support the request %q", r.Command))
		return
	}
	body, err := handle(s, r.Arguments)
	s.sender.respond(r, body, err)
}

func (s *server) queueEvent(name string, body any) { s.queued = append(s.queued, event{name, body}) }

// printToConsole writes a line in the editor's console.
func (s *server) printToConsole(category, line string) {
	s.queueEvent("output", dap.OutputEventBody{Category: category, Output: line + "\n"})
}
