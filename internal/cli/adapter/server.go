// Package adapter speaks the Debug Adapter Protocol to an editor. Its threads are the work-items of the stopped group.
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
// the target's news. No request waits for the program. One more goroutine reads requests, and two pass on the
// program's output; they share only the wire.
type server struct {
	wire   *wire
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

	points    map[string][]*target.Point // by the list that the editor replaces them with
	watches   []target.Watch             // by dataId
	messages  map[*target.Point]string   // of the logpoints
	motion    api.Motion                 // the latest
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

	"continue":        moves(api.Continue),
	"next":            moves(api.StepOver),
	"stepIn":          moves(api.StepInto),
	"stepOut":         moves(api.StepOut),
	"stepBack":        moves(api.ReverseStepOver),
	"reverseContinue": moves(api.ReverseContinue),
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
		wire: &wire{out: out}, target: target.New(), motion: api.Continue,
		points: map[string][]*target.Point{}, messages: map[*target.Point]string{}, threadIDs: map[string]int{},
	}
	defer s.kill()
	endings := make(chan os.Signal, 1)
	signal.Notify(endings, process.Hangup, os.Interrupt, process.Terminate, process.BrokenPipe)
	defer signal.Stop(endings)
	requests, failure := make(chan request), make(chan error, 1)
	go func() { failure <- readRequests(in, requests) }()
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()

	for !s.done {
		var news <-chan target.News
		if s.configured {
			news = s.target.News()
		}
		select {
		case r := <-requests:
			s.answer(r)
		case tell := <-news:
			s.digest(tell())
		case <-ticker.C:
			s.digest(s.target.Poll())
		case <-endings:
			return nil
		case err := <-failure:
			return err
		}
		for _, e := range s.queued {
			s.wire.event(e.name, e.body)
		}
		s.queued = nil
	}
	return nil
}

func (s *server) answer(r request) {
	handle, ok := handlers[r.Command]
	if !ok {
		s.wire.respond(r, nil, fmt.Errorf("clinic does not support the request %q", r.Command))
		return
	}
	body, err := handle(s, r.Arguments)
	s.wire.respond(r, body, err)
}

func (s *server) raise(name string, body any) { s.queued = append(s.queued, event{name, body}) }

// tell writes a line in the editor's console.
func (s *server) tell(category, line string) {
	s.raise("output", dap.OutputEventBody{Category: category, Output: line + "\n"})
}
