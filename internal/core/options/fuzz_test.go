package options

import "testing"

// FuzzVariable wants the processes of a run to get the options that its launcher has.
func FuzzVariable(f *testing.F) {
	f.Add(`--checks bounds,races --engine=jit --threads 3 --kernels 'a*,b' --timeout 1.5s --report "r 1.sarif" --limit local_memory=1024`)
	f.Add("--build-options \"-I 'donn\xe9es' -DX=\\\"1\\\"\" --capture saved --capture-size 1GiB --device hd7770")
	f.Fuzz(func(t *testing.T, line string) {
		launcher, process := Default(), Default()
		if launcher.Parse(line) != nil {
			return
		}
		if err := process.Parse(launcher.Inherited()); err != nil || process.Inherited() != launcher.Inherited() {
			t.Errorf("%q arrives as %q: %v", launcher.Inherited(), process.Inherited(), err)
		}
	})
}
