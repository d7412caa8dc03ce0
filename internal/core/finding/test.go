package finding

// A CallInTest is a call that the host has made during one of several tests that its process runs, as under pytest.
// A command may run after its test has ended, so the test is noted at the call.
type CallInTest struct {
	HostCall
	Test string
}

// TestOf returns the test during which a call was made. It is empty unless the call is a CallInTest.
func TestOf(call HostCall) string {
	inTest, _ := call.(CallInTest)
	return inTest.Test
}

// SetCall gives a finding the host's stack at a call, and the test that has made the call. The call may be nil.
func (f *Finding) SetCall(call HostCall) {
	if call != nil {
		f.HostStack = call.Stack()
	}
	if test := TestOf(call); test != "" {
		f.Tests = []string{test}
	}
}
