package options

import "testing"

// Whatever the filters of a trace accept must reach the processes of a run unchanged.
func FuzzTraceFilters(f *testing.F) {
	f.Add("12:3", "10-20", "memory,translations")
	f.Add("7", "5", "instructions")
	f.Add(":", "3-", ",")
	f.Fuzz(func(t *testing.T, wavefront, lines, events string) {
		o, inherited := Default(), Default()
		flags := o.Profile.Flags()
		for name, value := range map[string]string{"trace-wavefront": wavefront, "trace-lines": lines, "trace-only": events} {
			if flags.Set(name, value) != nil {
				return
			}
		}
		if err := inherited.Parse(o.Inherited()); err != nil || inherited.Profile != o.Profile {
			t.Errorf("%+v became %+v: %v", o.Profile, inherited.Profile, err)
		}
	})
}
