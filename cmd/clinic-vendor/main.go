// Command clinic-vendor holds a vendor's OpenCL driver for clinic, which starts it. See package foreign.
package main

import (
	"fmt"
	"os"

	"clinic/internal/opencl/foreign/server"
)

func main() {
	if err := server.Serve(); err != nil {
		fmt.Fprintln(os.Stderr, "clinic-vendor is for clinic to start:", err)
		os.Exit(1)
	}
}
