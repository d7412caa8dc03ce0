package debug

import (
	"errors"
	"fmt"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/interp"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// A survey evaluates one expression in all work-items of the group.
type survey struct {
	launch     *launch
	expression *expr.Expression
	hex        bool
	frame      *ir.Pos
	values     map[int]*api.ItemValue
}

// EvaluateGroup implements api.Service.
func (s *Service) EvaluateGroup(request api.Expression) ([]api.ItemValue, error) {
	return inspect(s, func(l *launch) (values []api.ItemValue, _ error) {
		own, err := l.worldOf(request.Frame)
		if err != nil {
			return nil, err
		}
		e, err := expr.ParseQuery(request.Text)
		if err != nil {
			return nil, err
		}
		if _, err := e.Evaluate(own); errors.Is(err, expr.ErrUnknown) {
			return nil, err
		}
		v := &survey{launch: l, expression: e, hex: request.Hex, frame: own.at, values: map[int]*api.ItemValue{}}
		missing := false
		for item := range l.members {
			_, at, _ := l.where(item)
			v.values[item] = v.evaluate(item, at)
			missing = missing || v.values[item].Problem != ""
		}
		if missing && v.values[own.item].Problem == "" {
			err = v.atOtherTimes(own.item)
		}
		for item := range l.members {
			values = append(values, *v.values[item])
		}
		return values, err
	})
}

// evaluate uses the work-item's call of the survey's function. If it is in none, only what is shared can be named.
func (v *survey) evaluate(item int, at *ir.Pos) *api.ItemValue {
	l := v.launch
	for at != nil && at.Function != v.frame.Function {
		at = at.Caller
	}
	var w expr.World = l.group.world(item, at)
	if at == nil {
		w = outsider{l.group.world(item, v.frame)}
	}
	result := &api.ItemValue{Global: l.idOf(item)}
	value, err := v.expression.Evaluate(w)
	var view expr.View
	if err == nil {
		view, err = value.Show(w, v.hex)
	}
	if result.Value = view.Text; err != nil {
		result.Problem = err.Error()
	}
	return result
}

// An outsider is a work-item that is not in the function of its world.
type outsider struct{ *world }

func (o outsider) Variable(name string) (expr.Value, error) {
	if o.named(name) != nil {
		return expr.Value{}, fmt.Errorf("it is not in %s", o.at.Function)
	}
	return o.world.Variable(name)
}

// atOtherTimes mends the values that are missing. It replays the group and runs it on,
// and takes each when its work-item has come to a statement as often as the given one has to its last.
func (v *survey) atOtherTimes(model int) error {
	l := v.launch
	now, place, visits := l.now(), l.group.items[model].last, map[int]int{}
	if _, at, fresh := l.group.where(model); fresh && at != place {
		place, visits[model] = at, 1
	}
	err := l.travel(now, listening{marks: true, item: model}, func(e *event) {
		if e.at == place {
			visits[model]++
		}
	})
	if err != nil {
		return err
	}
	wanted, when := visits[model], "earlier"
	clear(visits)
	everyone, visit := listening{marks: true, item: interp.Everyone}, func(e *event) {
		if e.at != place {
			return
		}
		if visits[e.item]++; visits[e.item] == wanted && v.values[e.item].Problem != "" {
			v.values[e.item] = v.evaluate(e.item, e.at)
			v.values[e.item].When = when
		}
	}
	if err := l.travel(now, everyone, visit); err != nil {
		return err
	}
	when = "later"
	l.group.play(now.clock+lookAhead, everyone, visit)
	l.group.script.cut(now.clock)
	return l.travel(now, listening{}, nil)
}
