package bitcode

import (
	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
)

// A Library is a module of built-in functions, which are translated one at a time, when they are needed. It lasts as
// long as the process, and is not safe for concurrent use.
type Library struct{ importer *importer }

// OpenLibrary opens a file of bitcode without reading its functions' bodies.
func OpenLibrary(path string) (*Library, error) {
	return newLibrary(func(context llvm.Context) (llvm.Module, error) { return context.OpenBitcode(path) })
}

// ParseLibrary reads a library from memory.
func ParseLibrary(data []byte) (*Library, error) {
	return newLibrary(func(context llvm.Context) (llvm.Module, error) { return context.ParseBitcode(data) })
}

func newLibrary(read func(llvm.Context) (llvm.Module, error)) (*Library, error) {
	context := llvm.NewContext()
	module, err := read(context)
	if err != nil {
		context.Dispose()
		return nil, err
	}
	m := newImporter(context, module)
	m.library = true
	return &Library{m}, nil
}

// Function translates the function of that name, or returns nil if the library does not define it.
//
// The helper functions that it calls are translated with it, and shared by all results. A call of an overloaded
// function that the library exports becomes a call of a declaration, so that the caller can choose that function's body
// too.
func (l *Library) Function(name string) (f *ir.Function, err error) {
	m := l.importer
	source := m.module.FindFunction(name)
	if source.IsNil() || source.IsDeclaration() {
		return nil, nil
	}
	defer fault.Refused(&err)
	body := m.declare(source, source.Parameters())
	m.translate(source, body)
	m.translatePending()
	return body, nil
}
