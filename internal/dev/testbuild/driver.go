package testbuild

import (
	"path/filepath"
	"sync"
	"testing"

	"clinic/internal/dev/testshort"
)

// RealDriver is the vendor's driver that the tests use: that of Debian's pocl-opencl-icd.
const RealDriver = "/etc/OpenCL/vendors/pocl.icd"

var vendorHelper = sync.OnceValues(func() (string, error) { return build("lib/clinic-vendor") })

// VendorHelper returns the path of clinic-vendor. It skips the test under -short.
// For the rest of the test, PoCL keeps its cache in a directory that goes away with the tests.
func VendorHelper(tb testing.TB) string {
	tb.Helper()
	testshort.Skip(tb, "it builds a program, and compiles kernels with a vendor's driver")
	path := must(tb, vendorHelper)
	tb.Setenv("POCL_CACHE_DIR", filepath.Join(prefix, "cache", "pocl"))
	return path
}
