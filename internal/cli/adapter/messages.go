package adapter

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/google/go-dap"
)

// A request keeps its arguments as they came, so that a mistake in them fails that request alone.
type request struct {
	dap.Request
	Arguments json.RawMessage `json:"arguments"`
}

// readRequests returns nil when the editor has closed the stream.
func readRequests(in io.Reader, requests chan<- request) error {
	stream := bufio.NewReader(in)
	for {
		r := request{Arguments: json.RawMessage("{}")}
		content, err := dap.ReadBaseMessage(stream)
		if err == nil {
			err = json.Unmarshal(content, &r)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("standard input does not follow the Debug Adapter Protocol: %w", err)
		case r.Type == "request":
			requests <- r
		}
	}
}

// A sender numbers the messages to the editor and writes them. It is safe for concurrent use.
type sender struct {
	mutex sync.Mutex
	out   io.Writer
	seq   int
}

func (s *sender) send(header *dap.ProtocolMessage, message dap.Message) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.seq++
	header.Seq = s.seq
	_ = dap.WriteProtocolMessage(s.out, message) // if the editor has gone, its requests end too
}

func (s *sender) event(name string, body any) {
	message := &struct {
		dap.Event
		Body any `json:"body,omitempty"`
	}{dap.Event{Event: name}, body}
	message.Type = "event"
	s.send(&message.ProtocolMessage, message)
}

func (s *sender) respond(r request, body any, err error) {
	message := &struct {
		dap.Response
		Body any `json:"body,omitempty"`
	}{dap.Response{RequestSeq: r.Seq, Command: r.Command, Success: err == nil}, body}
	message.Type = "response"
	if err != nil {
		message.Message = err.Error()
		message.Body = dap.ErrorResponseBody{}
	}
	s.send(&message.ProtocolMessage, message)
}
