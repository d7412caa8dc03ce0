package debug

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"clinic/internal/compiler/builtins"
	"clinic/internal/compiler/ir"
	"clinic/internal/tool/debug/api"
)

// Printf implements api.Service.
func (s *Service) Printf(request api.PrintfRequest) (string, error) {
	return inspectFrame(s, request.Frame, func(c *callScope) (string, error) {
		var problem error
		text := c.printf(request.Message, func(err error) string {
			problem = cmp.Or(problem, err)
			return ""
		})
		return text, problem
	})
}

// printfOrError formats the message of a breakpoint. An argument that has no value is replaced by the reason.
func (c *callScope) printfOrError(message api.Message) string {
	return c.printf(message, func(err error) string { return "<" + err.Error() + ">" })
}

// printf formats a message. It asks onError for the text of an argument that cannot be formatted.
func (c *callScope) printf(message api.Message, onError func(error) string) string {
	arguments := message.Arguments
	return api.DirectivePattern.ReplaceAllStringFunc(message.Format, func(directive string) string {
		if directive == "%%" || len(arguments) == 0 {
			return "%"
		}
		text, err := c.formatArgument(directive, arguments[0])
		arguments = arguments[1:]
		if err != nil {
			return onError(err)
		}
		return text
	})
}

// formatArgument formats an expression's value. Unlike C's printf, it converts the value to the type that the directive
// needs, and shows all lanes of a vector whether or not the directive counts them.
func (c *callScope) formatArgument(written, argument string) (string, error) {
	value, err := c.query(argument)
	if err != nil {
		return "", err
	}
	flags, showsAnything := strings.CutSuffix(written, "V")
	if showsAnything {
		written = flags + "s"
	}
	directive, valid := builtins.ParseDirective(written)
	switch {
	case !valid:
		return "", fmt.Errorf("printf has no directive %s", written)
	case showsAnything:
		view, err := value.Show(c, api.Natural)
		return directive.Text(view.Text), err
	case directive.Conversion() == 's':
		text, err := value.AsString(c)
		return directive.Text(text), err
	}
	t := ir.I64
	if strings.ContainsRune("fFeEgGaA", rune(directive.Conversion())) {
		t = ir.F64
	}
	lanes, err := value.AsLanes(c, t == ir.F64)
	if lanes == nil {
		return c.text(value), err // which says what is uninitialised
	}
	texts := make([]string, len(lanes))
	for i, lane := range lanes {
		texts[i] = directive.Number(t, lane)
	}
	return strings.Join(texts, ","), nil
}

// flushOutputIfDue sends the messages of breakpoints if they have waited for a while. Sending each by itself would take
// far longer than interpreting the kernel.
func (l *launch) flushOutputIfDue() {
	const interval = 100 * time.Millisecond
	if l.output.Len() > 0 && time.Since(l.flushedAt) >= interval {
		l.flushOutput()
	}
}

// flushOutput sends the messages of breakpoints to the front end, and waits until that has taken them.
func (l *launch) flushOutput() {
	if l.output.Len() == 0 {
		return
	}
	s := l.service
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waitUntil(s.isAwaited)
	s.handOver(api.Stop{Reason: api.Printed, Output: l.output.String()})
	s.waitUntil(s.isAwaited)
	l.output.Reset()
	l.flushedAt = time.Now()
}
