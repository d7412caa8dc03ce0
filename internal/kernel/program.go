// Package kernel takes kernels from a front end through the checks to an engine, and runs them.
package kernel

import (
	"errors"

	"clinic/internal/ir"
	"clinic/internal/options"
)

// Settings apply to every kernel of a program.
type Settings struct {
	Checks        options.Checks
	Engine        options.Engine
	Threads       int
	WavefrontSize int // the device's
}

// A Program is a set of kernels and the variables that they share. It is safe for concurrent use.
type Program struct {
	Kernels []*Kernel
}

// A Kernel is an entry point of a program. It is safe for concurrent use.
type Kernel struct {
	ir.Signature
	LocalSize   uint64 // bytes of the __local variables that it declares
	PrivateSize uint64 // bytes of private memory that a work-item needs
}

// Load prepares the kernels of a module of LLVM bitcode. Its error belongs in the build log.
func Load(_ []byte, _ Settings) (*Program, error) {
	return nil, errors.New("no engine can run kernels yet")
}

// Release frees the program's code and variables. No launch may be running.
func (p *Program) Release() {}

// Run runs a launch to its end. An error is clinic's own failure, never a bug of the kernel.
func (k *Kernel) Run(_ *Launch) (Result, error) {
	return Result{}, errors.New("no engine can run kernels yet")
}
