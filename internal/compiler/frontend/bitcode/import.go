// Package bitcode translates LLVM bitcode for OpenCL into IR in pointer form (see package ir). The bitcode comes from
// Clang, from the translator of SPIR-V, or from a library of built-in functions.
//
// The IR has only scalars, so each vector and struct becomes a list of them, also as an argument or a result. A half
// is held in an I16. Calls of built-in functions stay calls of declarations, which package builtins lowers later.
//
// The checks must see the accesses that the source makes, and those differ from the ones that Clang emits. For v.x = 1,
// Clang loads the whole vector and stores it back, which would look like a read of uninitialised lanes, or a race on
// them. So each access of the source becomes one ir.Access of just the bytes that the source names.
package bitcode

import (
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/compiler/llvm"
	"clinic/internal/core/fault"
)

// Import translates the kernels of a module, and all that they call.
func Import(data []byte) (module *ir.Module, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	source, err := parse(context, data)
	if err != nil {
		return nil, err
	}
	m := newImporter(context, source)
	defer fault.Refused(&err)
	m.readCastTypes()
	kernels := m.kernels()
	nameSYCLKernels(kernels)
	for _, k := range kernels {
		m.exposeVariables(k.Entry)
	}
	return &ir.Module{
		Kernels:    kernels,
		Functions:  m.created,
		GlobalSize: m.globalSize(),
		Exported:   m.exportedVariables(),
		Constants:  append(m.constants(), m.enumerators...),
		FromSPIRV:  m.isFromSPIRV(),
	}, nil
}

func (m *importer) isFromSPIRV() bool { return len(m.module.NamedNodes("spirv.MemoryModel")) > 0 }

// constants returns the scalar __constant variables that the source declares, whether or not a kernel uses them.
func (m *importer) constants() (objects []*ir.Object) {
	for v := range m.module.Variables() {
		if v.IsDeclaration() || m.spaces[v.Type().AddressSpace()] != ir.Constant || v.Attached(m.debug).IsNil() {
			continue
		}
		if kind := v.Initializer().Kind(); kind == llvm.IntegerValue || kind == llvm.RealValue {
			objects = append(objects, m.variable(v))
		}
	}
	return objects
}

// An importer translates one LLVM module.
type importer struct {
	module llvm.Module
	layout llvm.Layout
	// library says that the module holds built-in functions. Their code gets no positions, and its signed arithmetic
	// may wrap. A call of a function that the library exports stays a call of a declaration.
	library bool
	spaces  map[int]ir.Space // by LLVM's number

	context                    llvm.Context
	debug, unchecked, aliasTag llvm.NodeKind // the kinds of metadata !dbg, !nosanitize and !tbaa

	functions map[llvm.Value]*ir.Function
	created   []*ir.Function
	pending   []llvm.Value // functions whose bodies are yet to be translated
	variables map[llvm.Value]*ir.Object
	// declared holds the variables of each kernel by name, including its parameters.
	declared map[llvm.Value]map[string]*ir.Object
	shapes   map[llvm.Type][]component
	places
	dataTypes
	variableBytes uint64 // the total size of the initial contents of the variables so far

	at *ir.Pos // the position of what is being translated, for errors
}

func newImporter(context llvm.Context, module llvm.Module) *importer {
	m := &importer{
		module: module, layout: module.Layout(), context: context,
		spaces: map[int]ir.Space{0: ir.Private, 1: ir.Global, 2: ir.Constant, 3: ir.Local, 4: ir.Generic},
		debug:  context.NodeKind("dbg"), unchecked: context.NodeKind("nosanitize"), aliasTag: context.NodeKind("tbaa"),

		functions: map[llvm.Value]*ir.Function{},
		variables: map[llvm.Value]*ir.Object{},
		declared:  map[llvm.Value]map[string]*ir.Object{},
		shapes:    map[llvm.Type][]component{},
		places:    newPlaces(),
		dataTypes: newDataTypes(module.Layout()),
	}
	if strings.HasPrefix(module.Triple(), "nvptx") {
		m.spaces[4] = ir.Constant
	}
	return m
}

const noFunctionPointers = "this device has no blocks or pointers to functions"

// refuse ends the translation of something that the IR cannot express.
func (m *importer) refuse(format string, args ...any) {
	fault.Refuse(ir.Errorf(m.at, format, args...))
}

// declare returns a function without blocks that has the name and the results of source.
func (m *importer) declare(source llvm.Value, params []llvm.Value) *ir.Function {
	f := &ir.Function{Name: source.Name(), Results: m.scalarTypes(source.ContentType().ResultType())}
	for _, param := range params {
		f.Params = append(f.Params, m.scalarTypes(param.Type())...)
	}
	m.created = append(m.created, f)
	return f
}

// function returns the IR function for an LLVM one. If it is new and has a body, translatePending fills that in later.
func (m *importer) function(source llvm.Value) *ir.Function {
	f := m.functions[source]
	if f == nil {
		f = m.declare(source, source.Parameters())
		m.functions[source] = f
		exported := m.library && strings.HasPrefix(f.Name, "_Z") && !source.IsInternal()
		if !source.IsDeclaration() && !exported {
			m.pending = append(m.pending, source)
		}
	}
	return f
}

func (m *importer) translatePending() {
	for len(m.pending) > 0 {
		source := m.pending[0]
		m.pending = m.pending[1:]
		m.translate(source, m.functions[source])
	}
}
