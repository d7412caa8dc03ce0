package channel

import (
	"bytes"
	"encoding/gob"

	"clinic/internal/tool/debug/api"
)

// The methods of api.Service. To add one, declare it here and call it from a method of Process.
var (
	configure     = declare("Configure", api.Service.Configure)
	breakpoints   = declare("Breakpoints", withoutArgument(api.Service.Breakpoints))
	resume        = declare("Resume", api.Service.Resume)
	interrupt     = declare("Interrupt", withoutArgumentOrResult(api.Service.Interrupt))
	abandon       = declare("Abandon", withoutArgumentOrResult(api.Service.Abandon))
	focus         = declare("Focus", api.Service.Focus)
	workItems     = declare("WorkItems", withoutArgument(api.Service.WorkItems))
	stack         = declare("Stack", api.Service.Stack)
	scopes        = declare("Scopes", api.Service.Scopes)
	children      = declare("Children", api.Service.Children)
	evaluate      = declare("Evaluate", api.Service.Evaluate)
	evaluateGroup = declare("EvaluateGroup", api.Service.EvaluateGroup)
	typeOf        = declare("TypeOf", api.Service.TypeOf)
	printf        = declare("Printf", api.Service.Printf)
	readValue     = declare("ReadValue", api.Service.ReadValue)
	set           = declare("Set", api.Service.Set)
	locate        = declare("Locate", api.Service.Locate)
	readMemory    = declare("ReadMemory", api.Service.ReadMemory)
	source        = declare("Source", api.Service.Source)
)

// A Request is a call of a method of api.Service. Its argument, like its result, is encoded as a gob.
type Request struct {
	Method   string
	Argument []byte
}

// A method is the client's handle for a call. Its type parameters let the compiler check that the client
// sends the argument, and expects the result, that the server's handler has.
type method[Argument, Result any] struct{ name string }

// A handler is the server's side of a call: it decodes the argument and calls the service.
type handler func(service api.Service, argument []byte) (result any, err error)

// handlers holds those of the declared methods, by name.
var handlers = map[string]handler{}

// declare adds a method's handler to handlers, and returns the client's handle for it.
func declare[Argument, Result any](
	name string, serve func(api.Service, Argument) (Result, error),
) method[Argument, Result] {
	handlers[name] = func(service api.Service, encoded []byte) (any, error) {
		argument, err := decode[Argument](encoded)
		if err != nil {
			return nil, err
		}
		return serve(service, argument)
	}
	return method[Argument, Result]{name}
}

// none stands for the argument or the result of a method that has none.
type none struct{}

func withoutArgument[Result any](serve func(api.Service) (Result, error)) func(api.Service, none) (Result, error) {
	return func(service api.Service, _ none) (Result, error) { return serve(service) }
}

func withoutArgumentOrResult(serve func(api.Service) error) func(api.Service, none) (none, error) {
	return func(service api.Service, _ none) (none, error) { return none{}, serve(service) }
}

func encode(value any) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(value)
	return data.Bytes(), err
}

func decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
