// Package testinstall gives a test binary what the product finds in its installation.
//
// The go command links a test binary in a temporary directory, which has no lib beside it. Importing this package
// makes the binary use the checkout's copy of libclc, and start itself in the place of clinic-codegen.
// Packages cachetest and testbuild import it. Other tests that compile kernels import it for its effect alone.
package testinstall

import (
	"errors"
	"os"
	"path/filepath"

	"clinic/internal/compiler/codegen"
	"clinic/internal/sys/helper"
	"clinic/internal/sys/install"
)

func init() {
	if codegen.IsRequest(os.Args[1:]) {
		os.Exit(codegen.Serve(os.Args[1:]))
	}
	codegen.FindWorker = os.Executable

	// Before the first 'make', the system's libclc has to do.
	libclc := filepath.Join(checkout, "lib", install.LibclcFolder, helper.LibclcFile)
	if _, err := os.Stat(libclc); err == nil && errNoCheckout == nil {
		helper.LibclcPath = libclc
	}
}

var checkout, errNoCheckout = findCheckout()

// Checkout returns the directory that holds the project's go.mod.
func Checkout() (string, error) { return checkout, errNoCheckout }

// findCheckout looks upwards from the directory in which a test starts, which is that of its package.
func findCheckout() (string, error) {
	directory, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			return directory, nil
		}
	}
	return "", errors.New("the test did not start inside the checkout")
}
