// Command clinic-codegen runs LLVM on a module that is too large to be compiled inside a host's process.
// See package codegen.
package main

import (
	"fmt"
	"os"

	"clinic/internal/compiler/codegen"
)

func main() {
	if !codegen.IsRequest(os.Args[1:]) {
		fmt.Fprintln(os.Stderr, "clinic-codegen is for clinic to start: see 'clinic --help'")
		os.Exit(1)
	}
	os.Exit(codegen.Serve(os.Args[1:]))
}
