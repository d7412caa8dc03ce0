package icd

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestRulesOfContextsImagesAndQueries(t *testing.T) {
	h := host{name: "rules"}
	o := h.run(t)
	o.exited(t, 66)
	h.checkMarks(t, o.findings)
}

func TestMistakesThatClinicWouldForgive(t *testing.T) {
	for name, c := range map[string]struct {
		host
		status int
	}{
		"flushes":      {host{name: "flushes"}, 66},
		"types":        {host{name: "types"}, 0},
		"sharing":      {host{name: "sharing"}, 66},
		"sharing, JIT": {host{name: "sharing", settings: "--engine jit"}, 66},
	} {
		t.Run(name, func(t *testing.T) {
			o := c.run(t)
			o.exited(t, c.status)
			c.checkMarks(t, o.findings)
		})
	}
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

func TestUnsequencedChangeIsFoundWithoutALog(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "binary")
	for _, step := range []string{"save", "load"} {
		o := host{name: "unsequenced", args: []string{step, binary}}.run(t)
		o.exited(t, 0)
		if len(o.findings) != 1 || !strings.Contains(o.findings[0].Message, "unsequenced") {
			t.Errorf("%s: the findings are %+v", step, o.findings)
		}
	}
}
