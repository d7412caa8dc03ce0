package debug_test

import (
	"fmt"
	"testing"

	"clinic/internal/tool/debug/api"
)

const probed = `
#define TWICE(x) (2 * (x))
typedef struct { int key; float weight; } Pair;
constant int odd[4] = {0, 1, 0, 1};
int pick(global const int *from, int at) {
    return from[at]; // in pick
}
kernel void k(global int *out, global const int *in, int bias) {
    int id = get_global_id(0), sum = 0, unset, table[4];
    global const int *own = in + id;
    int2 both = (int2)(id, -id);
    Pair pair = {id, 0.5f};
    for (int i = 0; i < 4; i++)
        table[(i + id) % 4] = i;
    for (int i = 0; i < 3; i++)
        sum += pick(own, 0); // in the loop
    out[id] = sum + table[id % 4] + both.y + pair.key + odd[id % 4] * bias; // at the end
}
// launch k global 256 local 8
//   out: int[256] = 0
//   in: int[256] = i
//   bias: int = 0
//   expect out = 3 * i
`

// Each condition holds for the work-items from 100 on. Those whose code is exact leave no group to the interpreter
// but the one that stops.
func TestAProbeCountsHitsAsTheInterpreterWould(t *testing.T) {
	for condition, exact := range map[string]bool{
		"in[id] + bias >= 100 && *own > 7":                     true,
		"both.x - both.y >= TWICE(100) && pair.weight < 1":     true,
		"(id < 100 ? 0 : own[-1]) || id > 300 && in[id] == 1":  true,
		"odd[id % 2] == id % 2 && mad24(pair.key, 2, 1) > 200": true,
		"table[id % 4] == 0 && id >= 100":                      false,
		"id >= 100 || unset == 0":                              false,
	} {
		t.Run(condition, func(t *testing.T) {
			r := start(t, probed, breakAt(probed, "in the loop", api.Filter{Condition: condition, Hits: "% 201"}))
			// The group from 160 on has the hits from 181 to 204, of which its last round has those from 197 on.
			r.move(api.Continue, api.AtBreakpoint, 164, "in the loop")
			r.expect("i", "2")
			if noted := r.NotedGroups(); (noted == 0) != exact {
				t.Errorf("the probe has noted %d groups", noted)
			}
			r.move(api.Continue, api.AtBreakpoint, 237, "in the loop")
			r.end()
			r.equal(must(r, r.Breakpoints)[0].Hits, fmt.Sprint(3*156))
		})
	}
}

func TestAProbeStopsWhereAConditionFails(t *testing.T) {
	for condition, item := range map[string]uint64{"from[56] < 0": 200, "1 / (from[at] - 77) > 1": 77} {
		r := start(t, probed, breakAt(probed, "in pick", api.Filter{Condition: condition}))
		r.move(api.Continue, api.AtBreakpoint, item, "in pick")
		r.equal(len(r.stop.Notes), "1")
	}
}

func TestAProbeCountsTheHitsOfAWatchpoint(t *testing.T) {
	filter := api.Filter{Hits: "== 50", Condition: "out[id] >= 30"}
	r := start(t, probed, api.Config{Watchpoints: []api.Watchpoint{{ID: 1, Expression: "out", Writes: true, Filter: filter}}})
	r.move(api.Continue, api.AtWatchpoint, 59, "at the end")
	r.equal(r.NotedGroups(), "0")
}

func TestAHitCountStopsInAnEndlessLoop(t *testing.T) {
	const source = `
// launch k global 1 local 1
//   flags: int[2] = 0
kernel void k(volatile global uint *flags) {
    while (flags[0] == 0)
        flags[1]++;
}`
	r := start(t, source, breakAt(source, "flags[1]++", api.Filter{Hits: "== 1000"}))
	r.move(api.Continue, api.AtBreakpoint, 0, "flags[1]++")
	r.expect("flags[1]", "999", "flags[0] = 1", "1")
}
