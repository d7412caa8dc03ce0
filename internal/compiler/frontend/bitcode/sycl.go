package bitcode

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"clinic/internal/compiler/ir"
)

// A kernel of SYCL is a lambda or a function object. Its compiler names it after a type of C++, mangled, which may take
// hundreds of characters. This file finds names that the programmer knows.

// isSYCLKernel recognises the mangled name of a type's name.
func isSYCLKernel(name string) bool { return strings.HasPrefix(name, "_ZTS") }

// capturedPrefix starts the name of each parameter, before that of the variable which the lambda captures.
const capturedPrefix = "_arg_"

// plainTypeName matches the end of a type's name, unless that is a lambda's or has template arguments.
var plainTypeName = regexp.MustCompile(`(?:for |::)(\w+)$`)

// nameSYCLKernels gives each kernel of SYCL the name that the programmer has chosen, as in parallel_for<class add>.
// One without such a name is called after its lambda, such as lambda@add.cpp:12.
func nameSYCLKernels(kernels []*ir.Kernel) {
	uses := map[string]int{}
	for _, k := range kernels {
		if !isSYCLKernel(k.Name) {
			continue
		}
		k.Mangled = k.Name
		k.Name = demangle.Filter(k.Mangled, demangle.NoTemplateParams)
		k.Name = strings.TrimPrefix(k.Name, "typeinfo name for ")
		if own := firstOwnPosition(k.Entry, map[*ir.Function]bool{}); own != nil {
			k.Name = own.Function
			if k.Pos == nil || k.Pos.InLibrary {
				k.Pos = own
			}
		}
		if chosen := plainTypeName.FindStringSubmatch(demangle.Filter(k.Mangled)); chosen != nil {
			k.Name = chosen[1]
		}
		uses[k.Name]++
		if uses[k.Name] > 1 {
			k.Name = fmt.Sprintf("%s#%d", k.Name, uses[k.Name])
		}
	}
}

// firstOwnPosition returns the first position outside any library that a function reaches, without its callees, or nil.
func firstOwnPosition(f *ir.Function, seen map[*ir.Function]bool) *ir.Pos {
	seen[f] = true
	for v := range f.Values {
		pos := v.Pos
		if callee, isCall := v.Aux.(*ir.Function); isCall && !seen[callee] && (pos == nil || pos.InLibrary) {
			pos = firstOwnPosition(callee, seen)
		}
		if pos != nil && !pos.InLibrary {
			for pos.Caller != nil {
				pos = pos.Caller
			}
			return pos
		}
	}
	return nil
}
