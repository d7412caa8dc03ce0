package arith

import (
	"strings"

	"clinic/internal/check"
	"clinic/internal/compiler/builtins"
	"clinic/internal/core/finding"
)

// The built-in functions test their own operands, and their notices say what is wrong.
var undefinedRule = check.Rule{
	Topic: builtins.UndefinedTopic.Topic, Classify: classifyUndefined, Explain: explainUndefined, BlamesOperands: true,
}

func preconditionOf(t *check.Tally) *builtins.Precondition {
	return t.First.Notify.Notice().Detail.(*builtins.Precondition)
}

func classifyUndefined(_ *check.LaunchInfo, t *check.Tally) {
	t.Kind = finding.Undefined
	t.Warning = preconditionOf(t).Harmless
}

func explainUndefined(_ *check.LaunchInfo, t *check.Tally, f *finding.Finding) {
	f.Message = t.First.Text + " " + preconditionOf(t).Broken
	if operands := t.First.Numbers(); len(operands) > 0 {
		f.Detail = "they are " + strings.Join(operands, " and ")
	}
	f.Hint = preconditionOf(t).Hint
}
