package adapter

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"clinic/internal/cli/target"
	"clinic/internal/tool/debug/api"
)

// A container is what a variablesReference stands for: a scope, or else a variable that has parts.
type container struct {
	frame    api.FrameID
	scope    string
	variable api.Variable
	shown    map[string]api.Variable // the children that were listed, by name, which is how the editor refers to them
}

// add returns the variablesReference of a new container.
func (v *view) add(c container) int {
	c.shown = map[string]api.Variable{}
	v.containers = append(v.containers, &c)
	return len(v.containers)
}

var scopeHints = map[string]string{api.Arguments: "arguments", api.Locals: "locals"}

func (s *server) scopes(arguments dap.ScopesArguments) (any, error) {
	stop, frame, err := s.frame(arguments.FrameId)
	if err != nil {
		return nil, err
	}
	if slices.Contains(s.view.ofHost, frame) {
		return dap.ScopesResponseBody{Scopes: []dap.Scope{}}, nil
	}
	scopes, err := stop.Service.Scopes(frame)
	body := dap.ScopesResponseBody{Scopes: make([]dap.Scope, len(scopes))}
	for i, scope := range scopes {
		body.Scopes[i] = dap.Scope{
			Name:               scope.Name,
			PresentationHint:   scopeHints[scope.Name],
			VariablesReference: s.view.add(container{frame: frame, scope: scope.Name}),
			NamedVariables:     len(scope.Variables),
		}
	}
	return body, err
}

func formatOf(format *dap.ValueFormat) api.Format {
	if format != nil && format.Hex {
		return api.IntegersInHex
	}
	return api.Natural
}

func (s *server) variables(arguments dap.VariablesArguments) (any, error) {
	stop, err := s.target.Stopped()
	if err != nil {
		return nil, err
	}
	parent, err := numbered(s.view.containers, arguments.VariablesReference, "variablesReference")
	if err != nil {
		return nil, err
	}
	children, err := parent.children(stop, arguments)
	body := dap.VariablesResponseBody{Variables: make([]dap.Variable, len(children))}
	seen := map[string]int{}
	for i, child := range children {
		seen[child.Name]++
		if seen[child.Name] > 1 { // a variable of an inner block shadows this one
			child.Name += fmt.Sprintf(" #%d", seen[child.Name])
		}
		parent.shown[child.Name] = child
		body.Variables[i] = s.variable(stop, parent.frame, child)
	}
	return body, err
}

// children returns those that a request asks for. Nothing is cached, as the user may have set a variable.
func (c *container) children(stop *target.Stop, arguments dap.VariablesArguments) ([]api.Variable, error) {
	if arguments.Filter != "" && (arguments.Filter == "indexed") != (c.variable.Indexed > 0) {
		return nil, nil
	}
	if c.scope == "" {
		return stop.Service.Children(api.ChildrenRequest{
			Ref: c.variable.Ref, Start: arguments.Start, Count: arguments.Count, Format: formatOf(arguments.Format),
		})
	}
	all, err := stop.Variables(c.frame, c.scope)
	all = all[min(max(arguments.Start, 0), len(all)):]
	if arguments.Count > 0 {
		all = all[:min(arguments.Count, len(all))]
	}
	for i, variable := range all {
		if format := formatOf(arguments.Format); format != api.Natural && variable.Expression != "" {
			// The service lists a scope only in base 10.
			expression := api.Expression{Frame: c.frame, Text: variable.Expression, Format: format}
			if inHex, err := stop.Service.Evaluate(expression); err == nil {
				all[i].Value = inHex.Value
			}
		}
	}
	return all, err
}

func (s *server) variable(stop *target.Stop, frame api.FrameID, v api.Variable) dap.Variable {
	shown := dap.Variable{
		Name: v.Name, Value: v.Value, Type: v.Type, EvaluateName: v.Expression,
		NamedVariables: v.Named, IndexedVariables: v.Indexed,
	}
	if v.Named+v.Indexed > 0 {
		shown.VariablesReference = s.view.add(container{frame: frame, variable: v})
	}
	if v.Address != 0 {
		shown.MemoryReference = fmt.Sprintf("%#x", v.Address)
		if frame.Item != stop.Item.Global { // each work-item has its private memory at the same addresses
			shown.MemoryReference += fmt.Sprintf("@%d", s.thread(stop, frame.Item))
		}
	}
	return shown
}

func (s *server) child(reference int, name string) (*container, api.Variable, error) {
	parent, err := numbered(s.view.containers, reference, "variablesReference")
	if err != nil {
		return nil, api.Variable{}, err
	}
	child, ok := parent.shown[name]
	if !ok {
		return nil, child, fmt.Errorf("no variable %q has been listed there", name)
	}
	return parent, child, nil
}

func (s *server) setVariable(arguments dap.SetVariableArguments) (any, error) {
	stop, err := s.target.Stopped()
	if err != nil {
		return nil, err
	}
	parent, child, err := s.child(arguments.VariablesReference, arguments.Name)
	if err != nil {
		return nil, err
	}
	return s.set(stop, parent.frame, child, arguments.Value)
}

func (s *server) setExpression(arguments dap.SetExpressionArguments) (any, error) {
	stop, frame, err := s.frame(arguments.FrameId)
	if err != nil {
		return nil, err
	}
	variable, err := stop.Service.Evaluate(api.Expression{Frame: frame, Text: arguments.Expression})
	if err != nil {
		return nil, err
	}
	return s.set(stop, frame, variable, arguments.Value)
}

func (s *server) set(stop *target.Stop, frame api.FrameID, variable api.Variable, value string) (any, error) {
	variable, err := stop.Service.Set(api.Assignment{Target: variable.Ref, Value: value})
	if err != nil {
		return nil, err
	}
	if s.client.SupportsInvalidatedEvent { // other variables may lead to the same memory
		s.queueEvent("invalidated", dap.InvalidatedEventBody{Areas: []dap.InvalidatedAreas{"variables"}})
	}
	v := s.variable(stop, frame, variable)
	return dap.SetVariableResponseBody{
		Value: v.Value, Type: v.Type, VariablesReference: v.VariablesReference,
		NamedVariables: v.NamedVariables, IndexedVariables: v.IndexedVariables,
	}, nil
}

// consoleCommand matches the commands of the editor's console, which do what the protocol has no request for.
// An expression that begins with a variable of the same name as a command needs parentheses there.
var consoleCommand = regexp.MustCompile(`^\s*(?:(workitem|across|ptype)\s+(\S.*)|info\s+workitems\s*$)`)

// formatSuffix matches an expression with the letter of a format after a comma, as editors' users write it: "mask,x".
var formatSuffix = regexp.MustCompile(`^(.*),\s*([` + api.FormatLetters + `])\s*$`)

func (s *server) evaluate(arguments dap.EvaluateArguments) (any, error) {
	stop, frame, err := s.frame(arguments.FrameId)
	if err != nil {
		return nil, err
	}
	expression := api.Expression{Frame: frame, Text: arguments.Expression, Format: formatOf(arguments.Format)}
	if match := formatSuffix.FindStringSubmatch(expression.Text); match != nil {
		expression.Text = match[1]
		expression.Format = api.Format(match[2])
	}
	if match := consoleCommand.FindStringSubmatch(expression.Text); match != nil && arguments.Context == "repl" {
		var table []string
		expression.Text = match[2]
		switch match[1] {
		case "workitem":
			err = s.goTo(expression.Text)
		case "ptype":
			var described api.Type
			described, err = stop.Service.TypeOf(expression)
			table = described.Definition
		case "across":
			table, err = stop.ValueTable(expression)
		default:
			table, err = stop.StateTable()
		}
		return dap.EvaluateResponseBody{Result: strings.Join(table, "\n")}, err
	}
	value, err := stop.Service.Evaluate(expression)
	if err != nil {
		return nil, err
	}
	v := s.variable(stop, frame, value)
	return dap.EvaluateResponseBody{
		Result: v.Value, Type: v.Type, MemoryReference: v.MemoryReference, VariablesReference: v.VariablesReference,
		NamedVariables: v.NamedVariables, IndexedVariables: v.IndexedVariables,
	}, nil
}

func (s *server) goTo(text string) error {
	item, err := target.ParseItem(text)
	if err == nil {
		err = s.target.GoTo(item)
	}
	if err == nil {
		s.beginMotion()
		s.queueEvent("continued", dap.ContinuedEventBody{ThreadId: hostThread.Id, AllThreadsContinued: true})
	}
	return err
}

// readMemory takes a memory reference of the form ADDRESS or ADDRESS@THREAD.
func (s *server) readMemory(arguments dap.ReadMemoryArguments) (any, error) {
	const maxBytes = 1 << 20
	stop, err := s.target.Stopped()
	if err != nil {
		return nil, err
	}
	item := stop.Item
	number, thread, ofThread := strings.Cut(arguments.MemoryReference, "@")
	address, err := strconv.ParseUint(number, 0, 64)
	if err == nil && ofThread {
		id, _ := strconv.Atoi(thread) // 0 is no thread
		_, item, err = s.item(id)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is no memory reference of this stop", arguments.MemoryReference)
	}
	if arguments.Count < 0 || arguments.Count > maxBytes {
		return nil, fmt.Errorf("ask for 0 to %d bytes", maxBytes)
	}
	address += uint64(arguments.Offset)
	request := api.MemoryRequest{Item: item.Global, Address: address, Size: uint64(arguments.Count)}
	// Outside any object nothing is readable, which an editor that scrolls there should not see as a failure.
	memory, _ := stop.Service.ReadMemory(request)
	return dap.ReadMemoryResponseBody{
		Address:         fmt.Sprintf("%#x", address),
		Data:            base64.StdEncoding.EncodeToString(memory.Bytes),
		UnreadableBytes: arguments.Count - len(memory.Bytes),
	}, nil
}
