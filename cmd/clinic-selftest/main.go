// Command clinic-selftest is the host program that 'clinic doctor' runs. It builds and runs a small kernel
// through the ICD loader, as a user's program would, and fails if the result is wrong.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"clinic/internal/compiler/engine"
	"clinic/internal/opencl/binding"
)

// The kernel calls lgamma, which comes from libclc. It gives the logarithm of a factorial.
const source = `
kernel void factorials(global uchar *results) {
    size_t n = get_global_id(0);
    results[n] = (uchar)round(exp(lgamma(n + 1.0f)));
}`

var factorials = []byte{1, 1, 2, 6, 24, 120}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	device, err := binding.Open(false)
	if err != nil {
		return err
	}
	program, log, err := device.Build(source, "")
	if err != nil {
		return fmt.Errorf("%w\n%s", err, log)
	}
	kernel, err := program.Kernel("factorials")
	if err != nil {
		return err
	}
	count := uint64(len(factorials))
	buffer, err := device.NewBuffer(0, count, nil)
	if err != nil {
		return err
	}
	if err := kernel.SetMemory(0, buffer); err != nil {
		return err
	}
	size := [3]uint64{count, 1, 1}
	if err := device.Enqueue(kernel, &engine.Grid{Dimensions: 1, Global: size, Local: size}); err != nil {
		return err
	}
	results := make([]byte, count)
	if err := device.Read(buffer, 0, results); err != nil {
		return err
	}
	if !bytes.Equal(results, factorials) {
		return fmt.Errorf("the kernel computed %v, and %v is right", results, factorials)
	}
	return errors.Join(buffer.Release(), kernel.Release(), program.Release(), device.Release())
}
