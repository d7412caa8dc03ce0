package finding

import "testing"

func TestMerge(t *testing.T) {
	inKernel := Finding{Kind: OutOfBounds, Severity: Error, Kernel: "k", Message: "read", Count: 2,
		Stack: Stack{{File: "a.cl", Line: 3, Column: 5}}, Object: &Object{Name: "in"}}
	wrapper := Frame{Function: "cl::Buffer::Buffer", File: "/usr/include/CL/opencl.hpp", Line: 9, Source: "..."}
	onHost := Finding{Kind: APIMisuse, Severity: Error, Message: "size 0", Count: 2,
		HostStack: Stack{wrapper, {Function: "main", File: "a.cpp", Line: 7, Source: "..."}}}
	stripped := Finding{Kind: APIMisuse, Severity: Error, Count: 2, HostStack: Stack{{Function: "setup", Module: "a.out"}}}
	for name, test := range map[string]struct {
		first  Finding
		change func(*Finding)
		merges bool
	}{
		"column and message": {inKernel, func(f *Finding) { f.Stack[0].Column, f.Message = 9, "write" }, true},
		"callers and launch": {inKernel, func(f *Finding) { f.Stack, f.HostStack = append(f.Stack, wrapper), onHost.HostStack }, true},
		"line":               {inKernel, func(f *Finding) { f.Stack[0].Line++ }, false},
		"file":               {inKernel, func(f *Finding) { f.Stack[0].File = "b.cl" }, false},
		"kernel":             {inKernel, func(f *Finding) { f.Kernel = "other" }, false},
		"kind":               {inKernel, func(f *Finding) { f.Kind = Misaligned }, false},
		"severity":           {inKernel, func(f *Finding) { f.Severity = Warning }, false},
		"object":             {inKernel, func(f *Finding) { f.Object = &Object{Name: "out"} }, false},
		"host's callers":     {onHost, func(f *Finding) { f.HostStack = append(f.HostStack, wrapper) }, true},
		"host's message":     {onHost, func(f *Finding) { f.Message = "no context" }, false},
		"behind a wrapper":   {onHost, func(f *Finding) { f.HostStack[1].Line++ }, false},
		"stripped function":  {stripped, func(f *Finding) { f.HostStack[0].Function = "run" }, false},
	} {
		second := test.first.Clone()
		test.change(&second)
		merged := Merge([]Finding{test.first, second})
		if test.merges && (len(merged) != 1 || merged[0].Count != 4 || merged[0].Message != test.first.Message) || !test.merges && len(merged) != 2 {
			t.Errorf("a change of %s gives %+v", name, merged)
		}
	}
}
