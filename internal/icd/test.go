package icd

import "C"

import (
	"unsafe"

	"clinic/internal/core/finding"
	"clinic/internal/report/harness"
)

// A currentTest follows the test that pytest is running.
type currentTest struct {
	// variable is the address of the value of PYTEST_CURRENT_TEST. The C library never frees or changes a value that
	// setenv has stored, so the name stays the same for as long as the address does.
	variable uintptr
	name     string
}

// mark adds the current test to a call, given the address of the variable's value, which is 0 outside a test.
func (t *currentTest) mark(call finding.HostCall, variable uintptr) finding.HostCall {
	if variable == 0 {
		return call
	}
	if variable != t.variable {
		t.variable = variable
		t.name = harness.PytestName(C.GoString(*(**C.char)(unsafe.Pointer(&variable))))
	}
	return finding.CallInTest{HostCall: call, Test: t.name}
}
