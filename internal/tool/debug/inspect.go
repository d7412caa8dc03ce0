package debug

import (
	"errors"
	"fmt"
	"regexp"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/finding"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A reference is a value that the front end has been shown, and can ask more about through an api.Ref.
type reference struct {
	scope            *callScope
	value            expr.Value
	name, expression string
}

// idOf returns the global id of a work-item of the group.
func (l *launch) idOf(item int) (global api.ID) {
	group, local := engine.Coordinates(l.group.number, l.grid.Groups()), engine.Coordinates(uint64(item), l.grid.Local)
	for d := range global {
		global[d] = l.grid.Offset[d] + group[d]*l.grid.Local[d] + local[d]
	}
	return global
}

// members yields the work-items of the group. It leaves out those of a partial group that lie outside the grid.
func (l *launch) members(yield func(int) bool) {
	for item := range l.group.items {
		if l.has(l.idOf(item)) && !yield(item) {
			return
		}
	}
}

func (l *launch) workItem(item int) api.WorkItem {
	state, at, _ := l.where(item)
	described := api.WorkItem{Global: l.idOf(item), Local: engine.Coordinates(uint64(item), l.grid.Local), State: state}
	if state != api.Ended {
		described.At = l.program.frame(at)
	}
	return described
}

// WorkItems implements api.Service.
func (s *Service) WorkItems() ([]api.WorkItem, error) {
	return inspect(s, func(l *launch) (items []api.WorkItem, _ error) {
		for item := range l.members {
			items = append(items, l.workItem(item))
		}
		return items, nil
	})
}

// Stack implements api.Service.
func (s *Service) Stack(id api.ID) ([]api.Frame, error) {
	if frames, stopped := s.stoppedHost(); stopped {
		return frames, nil
	}
	return inspect(s, func(l *launch) (frames []api.Frame, _ error) {
		item, err := l.member(id)
		if err != nil {
			return nil, err
		}
		for state, at, _ := l.where(item); state != api.Ended && at != nil; at = at.Caller {
			frames = append(frames, l.program.frame(at))
		}
		if frames != nil {
			launched := finding.Finding{HostStack: l.hostStack()}
			s.env.Reporter.Locate(&launched, l.program.source)
			frames = append(frames, hostFrames(launched.HostStack)...)
		}
		return frames, nil
	})
}

// show describes a value, and keeps it for further questions.
func (l *launch) show(r reference, format api.Format) (api.Variable, error) {
	view, err := r.value.Show(r.scope, format)
	if err != nil {
		return api.Variable{Name: r.name, Value: "<" + err.Error() + ">"}, err
	}
	l.references = append(l.references, r)
	return api.Variable{
		Name: r.name, Type: view.Type, Value: view.Text, Expression: r.expression,
		Ref: api.Ref(len(l.references)), Named: view.Named, Indexed: view.Indexed, Address: view.Address,
	}, nil
}

// entry is like show, but for an entry of a list. If the value cannot be read, the error takes its place.
func (l *launch) entry(r reference, format api.Format) api.Variable {
	v, _ := l.show(r, format)
	return v
}

func (l *launch) resolve(ref api.Ref) (reference, error) {
	if ref < 1 || int(ref) > len(l.references) {
		return reference{}, errors.New("the variable is from an earlier stop")
	}
	return l.references[ref-1], nil
}

// Scopes implements api.Service.
func (s *Service) Scopes(frame api.FrameID) ([]api.Scope, error) {
	return inspectFrame(s, frame, func(c *callScope) (scopes []api.Scope, _ error) {
		byScope := c.references()
		for _, name := range []string{api.Arguments, api.Locals, api.LocalMemory, api.Program, api.IDs} {
			scope := api.Scope{Name: name}
			for _, r := range byScope[name] {
				scope.Variables = append(scope.Variables, c.launch.entry(r, api.Natural))
			}
			if scope.Variables != nil {
				scopes = append(scopes, scope)
			}
		}
		return scopes, nil
	})
}

// references returns the variables that a call can see, by the name of the api.Scope in which they are listed. A
// variable that another one hides gets no expression.
func (c *callScope) references() map[string][]reference {
	scopes := map[string][]reference{}
	add := func(scope, name, expression string, value expr.Value) {
		scopes[scope] = append(scopes[scope], reference{c, value, name, expression})
	}
	if result, err := c.result(); err == nil {
		add(api.Locals, api.Result, api.Result, result)
	}
	for v := range c.symbols.visible(c.at) {
		scope, expression := api.Locals, v.Name
		if v.formal {
			scope = api.Arguments
		}
		if c.named(v.Name) != v {
			expression = ""
		}
		add(scope, v.Name, expression, c.valueOf(v))
	}
	unnamedArguments := c.at.Caller == nil && scopes[api.Arguments] == nil
	for object, o := range c.shared {
		block, expression := c.block(object), o.Name
		if o.Param != nil {
			expression = fmt.Sprintf("*%s@%d", o.Name, block.Type.Count)
		}
		if v := c.named(o.Name); v != nil && (o.Param == nil || c.at.Caller != nil) {
			expression = ""
		}
		switch {
		case o.Space == ir.Local:
			add(api.LocalMemory, o.Name, expression, expr.Place(block, 0, block.Type))
		case o.Param == nil:
			add(api.Program, o.Name, expression, expr.Place(block, 0, block.Type))
		case unnamedArguments:
			add(api.Arguments, o.Name, o.Name, c.sharedValue(object, o))
		}
	}
	for _, function := range []string{"get_global_id", "get_local_id", "get_group_id"} {
		for d := range c.launch.grid.Dimensions {
			call := fmt.Sprintf("%s(%d)", function, d)
			value, _ := c.query(call) // these calls cannot fail
			add(api.IDs, call, call, value)
		}
	}
	return scopes
}

var postfixExpression = regexp.MustCompile(`^[\w$]+(\.\w+|\[\w+\])*$`)

// operand returns an expression in a form that a selector can follow.
func operand(expression string) string {
	if postfixExpression.MatchString(expression) {
		return expression
	}
	return "(" + expression + ")"
}

// Children implements api.Service.
func (s *Service) Children(request api.ChildrenRequest) ([]api.Variable, error) {
	return inspect(s, func(l *launch) (children []api.Variable, _ error) {
		parent, err := l.resolve(request.Ref)
		if err != nil {
			return nil, err
		}
		view, err := parent.value.Show(parent.scope, api.Natural)
		if err != nil {
			return nil, err
		}
		count := api.MaxChildren
		if request.Count > 0 {
			count = min(count, request.Count)
		}
		for i := max(request.Start, 0); i < view.Named+view.Indexed && len(children) < count; i++ {
			part, name, selector, err := parent.value.Part(parent.scope, i)
			if err != nil {
				return nil, err
			}
			child := reference{scope: parent.scope, value: part, name: name}
			if parent.expression != "" && selector != "" {
				child.expression = operand(parent.expression) + selector
			}
			children = append(children, l.entry(child, request.Format))
		}
		return children, nil
	})
}

// Evaluate implements api.Service.
func (s *Service) Evaluate(request api.Expression) (api.Variable, error) {
	return inspectFrame(s, request.Frame, func(c *callScope) (none api.Variable, _ error) {
		l := c.launch
		e, err := l.program.parse(request.Text, c.at)
		if err != nil {
			return none, err
		}
		r := reference{scope: c, name: request.Text}
		if r.value, err = e.Evaluate(c); err != nil {
			return none, err
		}
		if !e.Assigns() {
			r.expression = request.Text
		}
		return l.show(r, request.Format)
	})
}

// Set implements api.Service.
func (s *Service) Set(request api.Assignment) (api.Variable, error) {
	return inspect(s, func(l *launch) (none api.Variable, _ error) {
		target, err := l.resolve(request.Target)
		if err != nil {
			return none, err
		}
		e, err := l.program.parseQuery(request.Value, target.scope.at)
		if err == nil {
			err = e.Assign(target.scope, target.value)
		}
		if err != nil {
			return none, err
		}
		return l.show(target, api.Natural)
	})
}

// ReadMemory implements api.Service.
func (s *Service) ReadMemory(request api.MemoryRequest) (api.Memory, error) {
	return inspect(s, func(l *launch) (none api.Memory, _ error) {
		item, err := l.member(request.Item)
		if err != nil {
			return none, err
		}
		block := l.group.scope(item, nil).Block(request.Address)
		if block == nil || request.Address-block.Address > uint64(len(block.Bytes)) {
			return none, fmt.Errorf("the address %#x is in no object of the kernel", request.Address)
		}
		offset := request.Address - block.Address
		return memoryOf(block.Copy(offset, min(request.Size, uint64(len(block.Bytes))-offset))), nil
	})
}

func memoryOf(block *expr.Block) api.Memory {
	memory := api.Memory{Bytes: block.Bytes, Uninitialised: make([]bool, len(block.Bytes))}
	for i, bits := range block.Written {
		memory.Uninitialised[i] = bits != 0xff
	}
	return memory
}

// inspectFrame is inspect for a request about one frame.
func inspectFrame[Result any](s *Service, frame api.FrameID, look func(*callScope) (Result, error)) (Result, error) {
	return inspect(s, func(l *launch) (none Result, _ error) {
		c, err := l.scopeOf(frame)
		if err != nil {
			return none, err
		}
		return look(c)
	})
}

// ReadValue implements api.Service.
func (s *Service) ReadValue(request api.Expression) (api.Memory, error) {
	return inspectFrame(s, request.Frame, func(c *callScope) (none api.Memory, _ error) {
		value, _, err := c.contents(request.Text)
		if err != nil {
			return none, err
		}
		contents, err := value.Contents(c)
		if err != nil {
			return none, err
		}
		return memoryOf(contents), nil
	})
}

// TypeOf implements api.Service.
func (s *Service) TypeOf(request api.Expression) (api.Type, error) {
	return inspectFrame(s, request.Frame, func(c *callScope) (api.Type, error) {
		text, err := c.launch.program.expand(request.Text, c.at)
		if err != nil {
			return api.Type{}, err
		}
		return expr.TypeOf(text, c)
	})
}
