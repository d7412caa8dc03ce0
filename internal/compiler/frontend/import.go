// Package frontend turns a program's code into IR. It tells from the code itself which of the packages below it can
// read that: bitcode for LLVM bitcode, amdil for AMD IL, and vliw for a listing of AMD's machine code. OpenCL C and
// SPIR-V are first compiled to bitcode, by the packages openclc and spirv.
package frontend

import (
	"bytes"

	"clinic/internal/compiler/frontend/amdil"
	"clinic/internal/compiler/frontend/bitcode"
	"clinic/internal/compiler/frontend/vliw"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/source"
)

// Import turns a program's code into a module. The code is LLVM bitcode, or the text of AMD IL or of a VLIW listing.
func Import(code []byte) (*ir.Module, error) {
	if assembler := assemblerFor(code); assembler != nil {
		return assembler(code)
	}
	return bitcode.Import(code)
}

// IsBitcode reports whether some code starts as LLVM bitcode does.
func IsBitcode(code []byte) bool { return bytes.HasPrefix(code, []byte("BC\xc0\xde")) }

// IsAssembly reports whether some code is AMD IL or a VLIW listing.
func IsAssembly(code []byte) bool { return assemblerFor(code) != nil }

// assemblerFor returns the function that imports code in a text format, or nil if the code is in none of them.
func assemblerFor(code []byte) func([]byte) (*ir.Module, error) {
	if IsBitcode(code) {
		return nil
	}
	switch text := source.Decode(code); {
	case amdil.Is(text):
		return amdil.Import
	case vliw.Is(text):
		return vliw.Import
	}
	return nil
}
