package bitcode

import (
	"regexp"
	"strings"

	"clinic/internal/compiler/llvm"
)

// arguments returns a call's operands without the last, which is the callee.
func arguments(call llvm.Value) []llvm.Value {
	args := make([]llvm.Value, call.OperandCount()-1)
	for i := range args {
		args[i] = call.Operand(i)
	}
	return args
}

var typeSuffixes = regexp.MustCompile(`(\.(v\d+)?[ifp]\d+)+$`)

// intrinsicName returns "fabs" for a call of llvm.fabs.f32, and "" for anything but a call of an intrinsic.
func intrinsicName(v llvm.Value) string {
	if v.Operation() != llvm.OpCall {
		return ""
	}
	name, ok := strings.CutPrefix(v.Callee().Name(), "llvm.")
	if !ok {
		return ""
	}
	return typeSuffixes.ReplaceAllString(name, "")
}

func (t *translator) call(v llvm.Value) scalars {
	if v.Callee().Kind() != llvm.FunctionValue {
		t.refuse("inline assembly and calls through pointers are not supported")
	}
	if name := intrinsicName(v); name != "" {
		return t.intrinsic(v, name)
	}
	if v.Callee().Name() == "__cxa_atexit" { // the destructors of variables at program scope never run
		return t.zeros(t.scalarTypes(v.Type()))
	}
	var args scalars
	for _, arg := range arguments(v) {
		args = append(args, t.operand(arg)...)
	}
	callee := t.function(v.Callee())
	if len(callee.Params) != len(args) {
		if !v.Callee().IsDeclaration() {
			t.refuse("'%s' is called with arguments that it does not take", callee.Name)
		}
		// A variadic function such as printf gets a declaration for each call, with that call's types.
		callee = t.declare(v.Callee(), arguments(v))
	}
	return t.b.Call(callee, args...)
}
