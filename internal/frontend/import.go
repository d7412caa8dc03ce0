// Package frontend chooses the front end for a program's code.
package frontend

import (
	"clinic/internal/frontend/bitcode"
	"clinic/internal/ir"
)

// Import turns a program's code into a module.
func Import(code []byte) (*ir.Module, error) { return bitcode.Import(code) }
