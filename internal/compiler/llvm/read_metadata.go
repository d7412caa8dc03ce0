package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
*/
import "C"

import (
	"path/filepath"
	"regexp"
	"strconv"
	"unsafe"
)

// A Node is metadata. The zero value is null, and has no operands and no text.
type Node struct{ c C.LLVMValueRef }

// A NodeKind is the number of a name under which metadata is attached.
type NodeKind C.unsigned

// NodeKind returns the number of a name such as "dbg".
func (c Context) NodeKind(name string) NodeKind {
	return NodeKind(C.LLVMGetMDKindIDInContext(c.c, cString(name), C.unsigned(len(name))))
}

// Attached returns the metadata of that kind on an instruction, function or variable.
func (v Value) Attached(kind NodeKind) Node {
	if v.Kind() == InstructionValue {
		return Node{C.LLVMGetMetadata(v.c, C.unsigned(kind))}
	}
	var count C.size_t
	entries := C.LLVMGlobalCopyAllMetadata(v.c, &count)
	defer C.LLVMDisposeValueMetadataEntries(entries)
	for i := range C.unsigned(count) {
		if NodeKind(C.LLVMValueMetadataEntriesGetKind(entries, i)) == kind {
			context := C.LLVMGetTypeContext(C.LLVMTypeOf(v.c))
			return Node{C.LLVMMetadataAsValue(context, C.LLVMValueMetadataEntriesGetMetadata(entries, i))}
		}
	}
	return Node{}
}

// NamedNodes returns the nodes that the module lists under a name such as "llvm.dbg.cu".
func (m Module) NamedNodes(name string) []Node {
	nodes := make([]Node, C.LLVMGetNamedMetadataNumOperands(m.c, cString(name)))
	C.LLVMGetNamedMetadataOperands(m.c, cString(name), (*C.LLVMValueRef)(unsafe.Pointer(unsafe.SliceData(nodes))))
	return nodes
}

// AsNode returns the metadata that an argument of an intrinsic wraps.
func (v Value) AsNode() Node { return Node(v) }

// AsValue returns the constant, argument or instruction that stands among a node's operands.
func (n Node) AsValue() Value { return Value(n) }

// IsNil reports whether the handle is null.
func (n Node) IsNil() bool { return n.c == nil }

// Operands returns the node's operands.
func (n Node) Operands() []Node {
	if n.IsNil() || C.LLVMGetMetadataKind(n.metadata()) == C.LLVMDIArgListMetadataKind { // such a list is no node
		return nil
	}
	nodes := make([]Node, C.LLVMGetMDNodeNumOperands(n.c))
	if len(nodes) > 0 {
		C.LLVMGetMDNodeOperands(n.c, (*C.LLVMValueRef)(unsafe.Pointer(&nodes[0])))
	}
	return nodes
}

// Operand returns operand i, or null if there is none.
func (n Node) Operand(i int) Node {
	if operands := n.Operands(); i < len(operands) {
		return operands[i]
	}
	return Node{}
}

// Text returns the contents of a string.
func (n Node) Text() string {
	if n.IsNil() {
		return ""
	}
	var length C.unsigned
	text := C.LLVMGetMDString(n.c, &length)
	return C.GoStringN(text, C.int(length))
}

func (n Node) metadata() C.LLVMMetadataRef { return C.LLVMValueAsMetadata(n.c) }

// Tag returns the DWARF tag of a node of debug information.
func (n Node) Tag() uint16 { return uint16(C.LLVMGetDINodeTag(n.metadata())) }

// Size returns the bytes of a type or member in debug information.
func (n Node) Size() uint64 { return uint64(C.LLVMDITypeGetSizeInBits(n.metadata())) / 8 }

// Offset returns where a member starts, in bytes.
func (n Node) Offset() uint64 { return uint64(C.LLVMDITypeGetOffsetInBits(n.metadata())) / 8 }

// IsStatic reports whether a member of a class is static, and so is no part of its objects.
func (n Node) IsStatic() bool {
	return C.LLVMDITypeGetFlags(n.metadata())&C.LLVMDIFlagStaticMember != 0
}

// IsVector reports whether an array type in debug information is a vector.
func (n Node) IsVector() bool { return C.LLVMDITypeGetFlags(n.metadata())&C.LLVMDIFlagVector != 0 }

var enumeratorValue = regexp.MustCompile(`, value: (-?)(\d+)`)

// Enumerator returns the value of an enumerator in debug information, as 64 bits.
// The C API gives it only in the node's text.
func (n Node) Enumerator() (bits uint64) {
	if match := enumeratorValue.FindStringSubmatch(n.AsValue().String()); match != nil {
		bits, _ = strconv.ParseUint(match[2], 10, 64)
		if match[1] != "" {
			bits = -bits
		}
	}
	return bits
}

// A Place is a position in the source. Line 0 stands for none.
type Place struct {
	File         string
	Line, Column int
}

// Place returns the position that a DILocation stands for.
func (n Node) Place() Place {
	location := n.metadata()
	_, file := fileOf(C.LLVMDILocationGetScope(location))
	return Place{file, int(C.LLVMDILocationGetLine(location)), int(C.LLVMDILocationGetColumn(location))}
}

// Path returns the file of a DISubprogram or of a lexical block, with its directory.
func (n Node) Path() string {
	directory, name := fileOf(n.metadata())
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(directory, name)
}

// FunctionLine returns the line at which a DISubprogram starts.
func (n Node) FunctionLine() int { return int(C.LLVMDISubprogramGetLine(n.metadata())) }

func fileOf(scope C.LLVMMetadataRef) (directory, name string) {
	file := C.LLVMDIScopeGetFile(scope)
	if file == nil {
		return "", ""
	}
	var directoryLength, nameLength C.unsigned
	directoryText := C.LLVMDIFileGetDirectory(file, &directoryLength)
	nameText := C.LLVMDIFileGetFilename(file, &nameLength)
	return C.GoStringN(directoryText, C.int(directoryLength)), C.GoStringN(nameText, C.int(nameLength))
}

// Place returns where an instruction, function or variable is in the source.
func (v Value) Place() Place {
	place := Place{Line: int(C.LLVMGetDebugLocLine(v.c))}
	if place.Line == 0 {
		return place
	}
	var length C.unsigned
	file := C.LLVMGetDebugLocFilename(v.c, &length)
	place.File = C.GoStringN(file, C.int(length))
	if v.Kind() == InstructionValue {
		place.Column = int(C.LLVMGetDebugLocColumn(v.c))
	}
	return place
}
