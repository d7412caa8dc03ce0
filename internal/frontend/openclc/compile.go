// Package openclc compiles OpenCL C to LLVM bitcode by running Clang.
package openclc

import "errors"

// SourceName stands for the file name of a program's own text, in messages and positions.
const SourceName = "<program>"

// Input is a translation unit.
type Input struct {
	Source  string
	Options string // as given to clBuildProgram
	// Extensions are the extensions and optional features that the device claims.
	Extensions []string
}

// Output is the result of a compilation. Log is set even if it fails.
type Output struct {
	Bitcode []byte
	Log     string // Clang's errors and warnings
}

// The ways in which an input can be wrong. Any other error means that Clang could not be run.
var (
	ErrOptions = errors.New("invalid build options")
	ErrSource  = errors.New("the source has errors")
)

// Compile compiles one translation unit.
func Compile(_ Input) (Output, error) { return Output{}, errors.New("no compiler yet") }
