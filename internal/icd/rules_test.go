package icd

import "testing"

func TestRulesOfContextsImagesAndQueries(t *testing.T) {
	h := host{name: "rules"}
	o := h.run(t)
	o.exited(t, 66)
	h.checkMarks(t, o.findings)
}

func TestRulesOfEarlierVersions(t *testing.T) {
	h := host{name: "versions", settings: "--device hd4850"}
	o := h.run(t)
	o.exited(t, 66)
	h.checkMarks(t, o.findings)
}

func TestEmptyLaunchNeedsOpenCL21(t *testing.T) {
	for device, status := range map[string]int{"hd7770": 1, "rx7900xtx": 1, "mali-g610": 0, "default": 0} {
		t.Run(device, func(t *testing.T) {
			host{name: "versions", args: []string{"empty"}, settings: "--device " + device}.run(t).exited(t, status)
		})
	}
}
