// Package dump prints the buffers of a launch file after it has run, for --dump and --dump-all.
//
// What to print is an expression of the debugger's, in which the name of a buffer or an image stands for the array of
// all its elements. So the values look as they do in the debugger, with their members and their unwritten parts.
package dump

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"clinic/internal/compiler/ir"
	"clinic/internal/exec/job"
	"clinic/internal/tool/debug/api"
	"clinic/internal/tool/debug/expr"
)

// Buffers returns the names of the arguments that have memory.
func Buffers(j *job.Job) (names []string) {
	for i, param := range j.Kernel.Params {
		if view := j.Args[i].Buffer; view != nil && view.Allocation != nil {
			names = append(names, param.Name)
		}
	}
	return names
}

// Check finds the mistakes in expressions that show before the launch has run, so that no run is wasted on them.
func Check(j *job.Job, expressions []string) error {
	for _, text := range expressions {
		e, err := expr.ParseQuery(text)
		if err == nil {
			if _, evaluated := e.Evaluate(arguments{j}); errors.Is(evaluated, expr.ErrUnknown) {
				err = evaluated
			}
		}
		if err != nil {
			return fmt.Errorf("--dump %s: %w", text, err)
		}
	}
	return nil
}

// Write prints the values of expressions. An array gets a line for each element.
func Write(w io.Writer, j *job.Job, expressions []string) error {
	out := bufio.NewWriter(w)
	for _, text := range expressions {
		if err := write(out, arguments{j}, text); err != nil {
			return errors.Join(fmt.Errorf("--dump %s: %w", text, err), out.Flush())
		}
	}
	return out.Flush()
}

func write(out io.Writer, scope expr.Scope, text string) error {
	e, err := expr.ParseQuery(text)
	if err != nil {
		return err
	}
	value, err := e.Evaluate(scope)
	if err != nil {
		return err
	}
	return writeValue(out, scope, text, value)
}

func writeValue(out io.Writer, scope expr.Scope, name string, value expr.Value) error {
	if value.Type.Kind != ir.ArrayData {
		view, err := value.Show(scope, api.Natural)
		if err == nil {
			_, err = fmt.Fprintf(out, "%s = %s\n", name, view.Text)
		}
		return err
	}
	block, start, _ := value.Extent()
	element := value.Type.Element
	for i := range value.Type.Count {
		offset := start + i*element.Size
		path, _ := block.Path(offset, element)
		if err := writeValue(out, scope, path, expr.Place(block, offset, element)); err != nil {
			return err
		}
	}
	return nil
}
