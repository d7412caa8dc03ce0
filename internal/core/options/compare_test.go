package options

import "testing"

func TestCaptureAndCompareFlagsReachTheProgram(t *testing.T) {
	given, got := Default(), Default()
	flags := given.Flags()
	flags.AddFlagSet(given.Compare.Flags())
	if err := flags.Parse([]string{"--capture-launches=2,5-7", "--capture-size=2MiB", "--tolerance=ulp=8,abs=1e-9"}); err != nil {
		t.Fatal(err)
	}
	if err := got.Parse(given.Inherited()); err != nil {
		t.Fatal(err)
	}
	if l := got.Capture.Launches(); l.Findings || l.Has(1) || !l.Has(2) || !l.Has(7) || l.Has(8) {
		t.Errorf("the launches are %+v", l)
	}
	if _, bytes := got.Capture.Limit(); bytes != 2<<20 {
		t.Errorf("the size is %d", bytes)
	}
	if tolerance := got.Compare.Tolerance(); tolerance != (Tolerance{ULPs: 8, Absolute: 1e-9}) {
		t.Errorf("the tolerance is %+v", tolerance)
	}
}

func FuzzLists(f *testing.F) {
	f.Add("1,findings,5-8,all")
	f.Add("auto,ulp=4,rel=1e-3,abs=NaN")
	f.Fuzz(func(t *testing.T, text string) {
		if l, err := parseLaunches(text); err == nil && (l.Has(0) || !l.Findings && !l.Has(l.Numbers[0][0])) {
			t.Errorf("%q gives %+v", text, l)
		}
		if tolerance, err := parseTolerance(text); err == nil && !(min(tolerance.ULPs, tolerance.Relative, tolerance.Absolute) >= 0) {
			t.Errorf("%q gives %+v", text, tolerance)
		}
	})
}
