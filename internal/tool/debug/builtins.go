package debug

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/frontend/openclc"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/tool/debug/expr"
)

// A builtinTable lets expressions call the built-in functions of OpenCL C. For each overload it builds a kernel that
// makes nothing but that call, so Clang chooses the overload, and the result has the bits that the user's kernel would
// get. It is safe for concurrent use.
type builtinTable struct {
	device *device.Device

	mutex sync.Mutex
	known map[string]*builtin // by the source of the kernel
}

// A builtin is an expr.Builtin. Its kernel takes a pointer to the result, and then one to each lane of the arguments.
type builtin struct{ kernel *kernel.Kernel }

// notPure matches the built-in functions that take only numbers, but depend on the work-item or on its neighbours.
var notPure = regexp.MustCompile(`^get_|(work|sub)_group_|barrier$|_fence$`)

func (all *builtinTable) find(name string, argumentTypes []string) (expr.Builtin, error) {
	if notPure.MatchString(name) {
		return nil, fmt.Errorf("the debugger cannot call '%s', which depends on other work-items", name)
	}
	source := callingKernel(name, argumentTypes)
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if known := all.known[source]; known != nil {
		return known, nil
	}
	output, err := openclc.Compile(openclc.Input{Source: source}.For(all.device))
	switch problem := openclc.FirstError(output.Log); {
	case err == nil:
	case strings.Contains(problem, "undeclared"):
		return nil, fmt.Errorf("the debugger cannot call '%s', which is no built-in function", name)
	case problem != "":
		return nil, fmt.Errorf("%s with (%s)", problem, strings.Join(argumentTypes, ", "))
	default:
		return nil, err
	}
	settings := kernel.Settings{Engine: options.Interp, Threads: 1, WavefrontSize: all.device.WavefrontSize}
	program, err := kernel.Load(output.Bitcode, settings)
	if err != nil {
		return nil, err
	}
	b := &builtin{program.Kernels[0]}
	if t := b.Result(); t == nil || expr.MachineType(b.laneType(0)) == ir.Void {
		return nil, fmt.Errorf("the debugger cannot call '%s', which gives no number", name)
	}
	all.known[source] = b
	return b, nil
}

// callingKernel returns the source of a builtin's kernel. For pow(float2, float2), its body is
//
//	*result = pow((float2)(*a1, *a2), (float2)(*a3, *a4));
func callingKernel(name string, argumentTypes []string) string {
	params := []string{""}
	var zeros, arguments []string
	for _, t := range argumentTypes {
		lane := strings.TrimRight(t, "0123456789")
		count, _ := strconv.Atoi(t[len(lane):]) // a scalar has no digits
		var lanes []string
		for range max(count, 1) {
			lanes = append(lanes, fmt.Sprintf("*a%d", len(params)))
			params = append(params, "global "+lane+lanes[len(lanes)-1])
		}
		zeros = append(zeros, "("+t+")0")
		arguments = append(arguments, "("+t+")("+strings.Join(lanes, ", ")+")")
	}
	params[0] = fmt.Sprintf("global __typeof__(%s(%s)) *result", name, strings.Join(zeros, ", "))
	const pragma = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
	return fmt.Sprintf("%skernel void clinic_call(%s) { *result = %s(%s); }",
		pragma, strings.Join(params, ", "), name, strings.Join(arguments, ", "))
}

func (b *builtin) Result() *ir.DataType { return b.kernel.Params[0].Type }

// laneType returns the scalar type that a parameter's memory holds.
func (b *builtin) laneType(param int) *ir.DataType {
	t := b.kernel.Params[param].Type
	if t.Kind == ir.VectorData {
		return t.Element
	}
	return t
}

func (b *builtin) resultLanes() int { return int(max(b.Result().Count, 1)) }

// launch returns a launch of the kernel, and the memory of each of its arguments.
func (b *builtin) launch() (launch *kernel.Launch, contents [][]byte) {
	launch = &kernel.Launch{Grid: engine.Grid{Dimensions: 1, Global: [3]uint64{1, 1, 1}, Local: [3]uint64{1, 1, 1}}}
	for i, param := range b.kernel.Params {
		contents = append(contents, make([]byte, param.Type.Size))
		view := &memory.View{Allocation: memory.Adopt(contents[i]), Size: param.Type.Size}
		launch.Args = append(launch.Args, kernel.Arg{Buffer: view})
	}
	return launch, contents
}

func (b *builtin) Call(lanes []uint64) (result []uint64, err error) {
	launch, contents := b.launch()
	for i, lane := range lanes {
		engine.Store(contents[1+i], lane)
	}
	_, err = b.kernel.Run(launch)
	size := int(b.laneType(0).Size)
	for i := range b.resultLanes() {
		result = append(result, engine.Load(contents[0][i*size:][:size]))
	}
	return result, err
}

// Emit copies the kernel's arithmetic. That is possible unless the function has branches or tables.
func (b *builtin) Emit(to *ir.Builder, lanes []*ir.Value) (result []*ir.Value, ok bool) {
	launch, _ := b.launch()
	build, err := b.kernel.Build(b.kernel.RecipeFor(launch))
	if err != nil || len(build.Function.Blocks) > 1 {
		return nil, false
	}
	f := build.Function
	copies := map[*ir.Value]*ir.Value{}
	copyOf := func(v *ir.Value) *ir.Value {
		if v.Op == ir.Const {
			return to.Const(v.Type, v.Int)
		}
		return copies[v]
	}
	for v := range f.Values {
		switch {
		case v.Op == ir.Return:
		case v.Op == ir.Info: // it serves only for the addresses of the accesses, which are not copied
			copies[v] = to.Const(v.Type, 0)
		case v.Op.IsArithmetic():
			args := make([]*ir.Value, len(v.Args))
			for i, arg := range v.Args {
				args[i] = copyOf(arg)
			}
			copies[v] = to.Emit(v.Op, v.Type, args...)
		case !v.Op.IsAccess() || f.StaticObject(v.Args[0]) == nil || !f.StaticObject(v.Args[0]).IsBuffer():
			return nil, false
		case v.Op == ir.Read:
			copies[v] = to.Reinterpret(lanes[f.StaticObject(v.Args[0]).Param.Index-1], v.Type)
		default:
			result = append(result, to.Reinterpret(copyOf(v.Args[3]), expr.MachineType(b.laneType(0))))
		}
	}
	return result, len(result) == b.resultLanes()
}
