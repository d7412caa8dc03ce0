package amd_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/options"
	"clinic/internal/tool/sim/simtest"
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// prelude takes nine lines. It leaves four times the local and the global id in r0.x and r0.y, and an address in the first buffer in r0.z.
const prelude = `il_cs_2_0
dcl_cb cb0[10]
dcl_cb cb1[4]
dcl_lds_id(1) 16
dcl_gds_id(1) 32
dcl_literal l0, 0, 4, 16, 1
imul r0.x, vTidInGrp.x, l0.y
imul r0.y, vAbsTid.x, l0.y
iadd r0.z, cb1[0].x, r0.y
`

const (
	buffer = "<size=32 int fill=0 dump>"
	store  = "\nuav_raw_store_id(11) mem.x, r0.z, r1.x"
)

// run launches two groups of four work-items. It returns the findings, and the values that are dumped.
func run(t *testing.T, engine options.Engine, body, headers string) (findings, values string) {
	t.Helper()
	file, err := simtest.Load(t, engine, "k.il", prelude+body+"\nend", "k.il k 8 1 1 4 1 1 "+headers)
	if err != nil {
		t.Fatal(err)
	}
	result, err := file.Kernel.Run(file.Launch)
	var dump strings.Builder
	if err != nil || file.Dump(&dump) != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		findings += fmt.Sprintf("%d: %s: %s; %s\n", f.Place().Line, f.Severity, f.Message, f.Detail)
	}
	for _, match := range regexp.MustCompile(` = (.*)`).FindAllStringSubmatch(dump.String(), -1) {
		values += match[1] + " "
	}
	return findings, strings.TrimSpace(values)
}

func TestFaults(t *testing.T) {
	for body, want := range map[string]string{
		"udiv r1.xyz, r0.x, cb0[10].xyz":                          "10: warning: out-of-bounds read of 4 bytes from constant buffer cb0",
		"mov r1.x, cb0[10].x" + store:                             "10: error: out-of-bounds read of 4 bytes from constant buffer cb0",
		"udiv r1.xy, r0.x, l0.yx" + store:                         "10: warning: integer division by zero",
		"udiv r1.xy, r0.x, l0.xy" + store:                         "10: error: integer division by zero",
		"uav_raw_load_id(11) r1.xy, cb1[0].x\nmov r1.x, r1.y":     "",
		"iadd r1.x, r0.z, l0.z\nuav_raw_load_id(11) r1.x, r1.x":   "11: warning: out-of-bounds read of 4 bytes from __global argument 'arg0'",
		"iadd r0.z, r0.z, l0.y_neg(z)\nmov r1, l0" + store:        "12: error: out-of-bounds write of 4 bytes to __global argument 'arg0'; element -1 is before the start: the valid elements are 0 to 7",
		"iadd r1, r2.0y00, r0.x000" + store:                       "",
		"iadd r1, r2.y000, r0.x000" + store:                       "11: error: an uninitialised .* from register r2",
		"lds_load_id(1) r1.x, r0.x" + store:                       "11: error: an uninitialised .* from LDS",
		"gds_load_id(1) r1.x, r0.y" + store:                       "11: error: an uninitialised .* from GDS",
		"lds_store_id(1) r0.y, r0.x":                              "10: error: out-of-bounds write of 4 bytes to LDS; byte 16 is past the end: the valid bytes are 0 to 15",
		"iadd r1.x, r0.y, l0.y\ngds_store_id(1) r1.x, r0.x":       "11: error: out-of-bounds write of 4 bytes to GDS; byte 32 is past the end: the valid bytes are 0 to 31",
		"gds_store_id(1) r0.x, r0.y":                              "10: error: data race on GDS: .*; both touch byte 0",
		"gds_store_id(1) r0.y, r0.y\ngds_load_id(1) r1.x, l0.x":   "10: warning: data race on GDS",
		"if_logicalz r0.x\nfence_threads_lds\nendif":              "11: error: .*barrier",
		"dcl_indexed_temp_array x1[4]\nmov x1[vAbsTid.x].x, r0.x": "11: error: out-of-bounds write of 4 bytes to private array 'x1'",

		"lds_store_id(1) r0.x, r0.y\nfence_threads_memory\nlds_load_id(1) r1.x, l0.x" + store: "10: error: data race on LDS",
		"lds_store_id(1) r0.x, r0.y\nfence_threads_lds\nlds_load_id(1) r1.x, l0.x" + store:    "",
	} {
		for _, engine := range []options.Engine{options.Interp, options.JIT} {
			got, _ := run(t, engine, body, buffer)
			if !regexp.MustCompile(`^`+want+`.*\n?$`).MatchString(got) || (got == "") != (want == "") {
				t.Errorf("%s: %q gives %q, want %q", engine, body, got, want)
			}
		}
	}
}

func TestArguments(t *testing.T) {
	metadata := func(lines ...string) string {
		return "\n;ARGSTART:__OpenCL_k_kernel\n;pointer:out:i32:1:1:0:uav:11:4:RW\n;" + strings.Join(lines, "\n;") + "\n;ARGEND:__OpenCL_k_kernel"
	}
	const throughLDS = "iadd r2.x, cb1[1].x, r0.x\nlds_store_id(1) r2.x, r0.y\nlds_store_id(1) r0.x, l0.w\nlds_load_id(1) r1.x, r2.x" + store
	for _, c := range []struct{ name, body, headers, want string }{
		{"value", "mov r1.x, cb1[1].y" + store, "<size=8 int> 5 -6", "-6 -6 -6 -6 -6 -6 -6 -6"},
		{"left over", "mov r1.x, cb1[3].x" + store, "", "0 0 0 0 0 0 0 0"},
		{"small buffer", "iadd r1.x, cb1[1].x, cb1[2].x\nuav_raw_load_id(11) r1.x, r1.x" + store, "<size=8> 1 2 <size=4> 4", "2 2 2 2 2 2 2 2"},
		{"offset before buffer", "iadd r1.x, cb1[1].x, cb1[2].x\nuav_raw_load_id(11) r1.x, r1.x" + store, "<size=4> 4 <size=8 ro> 1 2", "2 2 2 2 2 2 2 2"},
		{"moved", "mov r2._y__, cb1[1].x\nmov r3, r2.y\nmov r4, l0.y\niadd r1.x, r3.x, r4.x\nuav_raw_load_id(11) r1.x, r1.x" + store, "<size=8> 1 2", "2 2 2 2 2 2 2 2"},
		{
			"through memory", "dcl_indexed_temp_array x1[4]\nmov x1[vTidInGrp.x].x, r0.z\nmov r0.z, x1[vTidInGrp.x].x\nmov r1.x, l0.w" + store,
			"<size=8 ro> 1 2", "1 1 1 1 1 1 1 1",
		},
		{"null", "ieq r1.xy, cb1[1].x, l0.x\ncmov_logical r1.x, cb1[0].x, r1.x, l0.w" + store, "<null>", "-1 -1 -1 -1 -1 -1 -1 -1"},
		{"local", throughLDS, "<size=16>", "0 4 8 12 16 20 24 28"},
		{"no cb1", "uav_raw_store_id(0) mem.x, r0.y, r0.x", "", "0 4 8 12 0 4 8 12"},
		{"described local", throughLDS + metadata("memory:hwlocal:16", "pointer:t:i32:1:1:16:hl:1:4:RW"), "<size=16>", "0 4 8 12 16 20 24 28"},
		{"described char", "mov r1.x, cb1[2].x" + store + metadata("value:c:i8:1:1:32"), "<size=1> -3", "-3 -3 -3 -3 -3 -3 -3 -3"},
		{
			"described constants", "dcl_cb cb2[4096]\nmov r1.x, cb2[vThreadGrpId.x].y" + store + metadata("pointer:c:i32:1:1:16:hc:2:4:RO"),
			"<size=32 range=1:1:8>", "2 2 2 2 6 6 6 6",
		},
	} {
		if findings, got := run(t, options.Interp, c.body, buffer+c.headers); findings != "" || got != c.want {
			t.Errorf("%s: got %s, want %s\n%s", c.name, got, c.want, findings)
		}
	}
}
