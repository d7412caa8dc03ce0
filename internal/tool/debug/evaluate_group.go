package debug

import (
	"errors"
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A groupEvaluation evaluates one expression in all work-items of the stopped group.
//
// Work-items do not run in step, so at a stop some have not yet reached the variables in the expression, and others
// have left their scope. Their values are taken from the moment at which they pass the same statement.
type groupEvaluation struct {
	launch     *launch
	expression *expr.Expression
	format     api.Format
	frame      *ir.Pos // the place in the call that the user has chosen
	values     map[int]*api.ItemValue
}

// EvaluateGroup implements api.Service.
func (s *Service) EvaluateGroup(request api.Expression) ([]api.ItemValue, error) {
	return inspect(s, func(l *launch) (values []api.ItemValue, _ error) {
		own, err := l.scopeOf(request.Frame)
		if err != nil {
			return nil, err
		}
		e, err := l.program.parseQuery(request.Text, own.at)
		if err != nil {
			return nil, err
		}
		if _, err := e.Evaluate(own); errors.Is(err, expr.ErrUnknown) {
			return nil, err
		}
		v := &groupEvaluation{
			launch: l, expression: e, format: request.Format, frame: own.at, values: map[int]*api.ItemValue{},
		}
		missing := false
		for item := range l.members {
			_, at, _ := l.where(item)
			v.values[item] = v.evaluate(item, at)
			missing = missing || v.values[item].Problem != ""
		}
		if missing && v.values[own.item].Problem == "" {
			err = v.fillFromOtherTimes(own.item)
		}
		for item := range l.members {
			values = append(values, *v.values[item])
		}
		return values, err
	})
}

// evaluate computes the value for a work-item that is at a place. It uses the work-item's innermost call of the chosen
// function. If it is in no such call, the expression cannot use that function's variables.
func (v *groupEvaluation) evaluate(item int, at *ir.Pos) *api.ItemValue {
	l := v.launch
	for at != nil && at.Function != v.frame.Function {
		at = at.Caller
	}
	var scope expr.Scope = l.group.scope(item, at)
	if at == nil {
		scope = sharedScope{l.group.scope(item, v.frame)}
	}
	result := &api.ItemValue{Global: l.idOf(item)}
	value, err := v.expression.Evaluate(scope)
	var view expr.View
	if err == nil {
		view, err = value.Show(scope, v.format)
	}
	result.Value = view.Text
	if err != nil {
		result.Problem = err.Error()
	}
	return result
}

// A sharedScope is the scope of a work-item that is not in the chosen function. It refuses that function's variables.
type sharedScope struct{ *callScope }

func (o sharedScope) Variable(name string) (expr.Value, error) {
	if o.named(name) != nil {
		return expr.Value{}, fmt.Errorf("it is not in %s", o.at.Function)
	}
	return o.callScope.Variable(name)
}

// fillFromOtherTimes finds the values that could not be evaluated at the present moment. Suppose that the work-item
// model is at a statement for the third time. Each missing value is then taken when its own work-item comes to that
// statement for the third time. To see that happen, the group is replayed, run on past the present, and brought back.
func (v *groupEvaluation) fillFromOtherTimes(model int) error {
	l := v.launch
	now := l.now()
	place := l.group.items[model].last
	visits := map[int]int{}
	if _, at, atLineStart := l.group.where(model); atLineStart && at != place {
		place = at
		visits[model] = 1
	}
	err := l.seek(now, eventFilter{marks: true, item: model}, func(e *event) {
		if e.at == place {
			visits[model]++
		}
	})
	if err != nil {
		return err
	}
	wanted := visits[model]
	when := "earlier"
	clear(visits)
	everyone := eventFilter{marks: true, item: interp.Everyone}
	visit := func(e *event) {
		if e.at != place {
			return
		}
		visits[e.item]++
		if visits[e.item] == wanted && v.values[e.item].Problem != "" {
			v.values[e.item] = v.evaluate(e.item, e.at)
			v.values[e.item].When = when
		}
	}
	if err := l.seek(now, everyone, visit); err != nil {
		return err
	}
	when = "later"
	l.group.play(now.clock+lookAhead, everyone, visit)
	l.group.history.cut(now.clock)
	return l.seek(now, eventFilter{}, nil)
}
