package model_test

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"clinic/internal/core/device"
	"clinic/internal/dev/bench/workload"
	"clinic/internal/dev/validation"
	"clinic/internal/report/profile/data"
	"clinic/internal/tool/profile/model"
)

// A trial is a kernel with the buffers in and out, in which i and l are the global and the local id. Its argument n is 32.
type trial struct {
	body          string // whose first line is line 1
	preset        string // h100 by default
	global, local int    // 256 and 64 by default: 8 wavefronts of 32
	bytes         int    // of each buffer; 1 MiB by default
	in            []byte // zeros by default
	effort        model.Effort
}

func (c trial) run(t *testing.T) *model.Result {
	t.Helper()
	d, err := device.Load(cmp.Or(c.preset, "h100"))
	if err != nil {
		t.Fatal(err)
	}
	source := "#line 1000\nkernel void k(global float *out, global const float *in, int n) {\nint i = get_global_id(0), l = get_local_id(0);\n#line 1\n" +
		c.body + "\n#line 2000\n}"
	size := cmp.Or(len(c.in), c.bytes, 1<<20)
	result, err := validation.Model(source, "k", workload.Launch{
		Global: []int{cmp.Or(c.global, 256)}, Local: []int{cmp.Or(c.local, 64)},
		Args: []workload.Arg{
			{Kind: workload.Buffer, Size: size}, {Kind: workload.Buffer, Size: size, Data: c.in},
			{Kind: workload.Value, Size: 4, Data: binary.LittleEndian.AppendUint32(nil, 32)},
		},
	}, &d, cmp.Or(c.effort, model.Sampled))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func line(t *testing.T, result *model.Result, number int) *data.Line {
	t.Helper()
	i := slices.IndexFunc(result.Kernel.Lines, func(l *data.Line) bool { return l.Line == number })
	if i < 0 {
		t.Fatalf("line %d has no counters", number)
	}
	return result.Kernel.Lines[i]
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestTransactions(t *testing.T) {
	// 32 lanes of 4 bytes, and sectors of 32.
	for load, want := range map[string]struct {
		transactions uint64 // of a request
		coalescing   float64
	}{
		"in[i]":      {4, 1},
		"in[2 * i]":  {8, 0.5},
		"in[32 * i]": {32, 0.125},
		"in[n]":      {1, 0.125}, // a broadcast
		"in[i + 1]":  {5, 0.8},
		"in[i ^ 31]": {4, 1},
		"dot(((global const float4 *)in)[i], (float4)(n))": {16, 1},
	} {
		t.Run(load, func(t *testing.T) {
			result := trial{body: "float x = " + load + ";\nout[i] = x;"}.run(t)
			l := line(t, result, 1)
			expect(t, "requests", l.GlobalRequests, 8)
			expect(t, "transactions", l.Transactions, 8*want.transactions)
			expect(t, "coalescing", l.Coalescing(), want.coalescing)
			expect(t, "transactions of the store", line(t, result, 2).Transactions, 8*4)
		})
	}
}

func TestBuiltInsCostWhatAGPUPays(t *testing.T) {
	instructions := func(value string) data.Instructions {
		return line(t, trial{body: "out[i] = " + value + ";"}.run(t), 1).Instructions
	}
	expect(t, "the number of groups", instructions("get_num_groups(0)"), instructions("get_global_size(0)"))
	expect(t, "doubles in a distance of floats", instructions("distance(vload3(i, in), (float3)n)").Double, 0)
}

func TestWideWavefronts(t *testing.T) {
	d, err := device.Load("hd7770")
	if err != nil {
		t.Fatal(err)
	}
	l := line(t, trial{body: "out[i] = 1;", preset: "hd7770"}.run(t), 1)
	expect(t, "requests", l.GlobalRequests, 256/64)
	expect(t, "transactions", l.Transactions, 256*4/d.Hardware.Sector)
}

const barrier = "barrier(CLK_LOCAL_MEM_FENCE);"

func TestBankConflicts(t *testing.T) {
	// With 32 banks, a stride of s words puts gcd(s, 32) lanes on one bank.
	for index, conflicts := range map[string]uint64{"l": 0, "2 * l": 1, "3 * l": 0, "32 * l": 31, "n": 0, "l / 2": 0} {
		t.Run(index, func(t *testing.T) {
			l := line(t, trial{body: "local float t[2048]; t[l] = 1;" + barrier + "\nout[i] = t[" + index + "];"}.run(t), 2)
			expect(t, "requests", l.LocalRequests, 8)
			expect(t, "conflicts", l.BankConflicts, 8*conflicts)
		})
	}
}

func TestTile(t *testing.T) {
	for pitch, conflicts := range map[string]uint64{"32": 31, "33": 0} {
		t.Run(pitch, func(t *testing.T) {
			result := trial{global: 2048, local: 1024, body: "local float tile[32][" + pitch + "]; tile[l / 32][l % 32] = in[i];\n" +
				barrier + "\nout[i] = tile[l % 32][l / 32];"}.run(t)
			expect(t, "conflicts of the rows", line(t, result, 1).BankConflicts, 0)
			expect(t, "barriers", line(t, result, 2).Barriers, 64)
			expect(t, "conflicts of the columns", line(t, result, 3).BankConflicts, 64*conflicts)
		})
	}
}

func TestDivergence(t *testing.T) {
	for condition, want := range map[string]struct {
		divergent, stores uint64
		laneUse           float64
	}{"i % 2": {8, 8, 0.5}, "l % 32 < 16": {8, 8, 0.5}, "l < 32": {0, 4, 1}, "l < 40": {4, 8, 0.625}} {
		t.Run(condition, func(t *testing.T) {
			result := trial{body: "if (" + condition + ")\nout[i] = 1;"}.run(t)
			expect(t, "branches", line(t, result, 1).Branches, 8)
			expect(t, "divergent branches", line(t, result, 1).DivergentBranches, want.divergent)
			expect(t, "lane use of the test", line(t, result, 1).LaneUse(), 1)
			expect(t, "stores", line(t, result, 2).Instructions.Global, want.stores)
			expect(t, "lane use of the store", line(t, result, 2).LaneUse(), want.laneUse)
		})
	}
}

func TestBuiltInFunctionsDoNotDiverge(t *testing.T) {
	k := trial{body: "out[(int)(99 * erfc(i / 64.0f - 2))] = 1;"}.run(t).Kernel
	expect(t, "branches", k.Branches, 0)
	expect(t, "lane use", k.LaneUse(), 1)
}

func TestAtomicConflicts(t *testing.T) {
	for index, waiting := range map[string]uint64{"i": 0, "i % 4": 28, "0": 31} {
		l := line(t, trial{body: "atomic_add((global int *)out + " + index + ", l);"}.run(t), 1)
		expect(t, index+": requests", l.AtomicRequests, 8)
		expect(t, index+": conflicts", l.AtomicConflicts, 8*waiting)
	}
}

func TestInstructionClasses(t *testing.T) {
	result := trial{body: `float x = in[i];
		x = x * x + 1;
		double y = x;
		y = y * y;
		out[i] = y;`}.run(t)
	expect(t, "a fused multiply-add", line(t, result, 2).Instructions, data.Instructions{Float: 8})
	expect(t, "its operations", line(t, result, 2).Flops, 2*256)
	expect(t, "a conversion", line(t, result, 3).Instructions, data.Instructions{Special: 8})
	expect(t, "a product of doubles", line(t, result, 4).Instructions, data.Instructions{Double: 8})

	exact, native := trial{body: "out[i] = log(in[i]);"}.run(t), trial{body: "out[i] = native_log(in[i]);"}.run(t)
	expect(t, "native_log is the cheaper", 2*native.Kernel.Instructions.Total() < exact.Kernel.Instructions.Total(), true)
}

func TestPrivateArrays(t *testing.T) {
	const fill = "float a[8]; for (int k = 0; k < 8; k++) a[k] = in[i + k];\n"
	expect(t, "constant indices", trial{body: fill + "out[i] = a[3];"}.run(t).Kernel.Instructions.Private, 0)
	result := trial{body: fill + "out[i] = a[n % 8];"}.run(t)
	expect(t, "a variable index", result.Kernel.Instructions.Private, 8*(8+1))
	expect(t, "its transactions, as the lanes are interleaved", line(t, result, 2).Transactions, 8*(4+4))
}

func TestCaches(t *testing.T) {
	// Each group reads its own 256 bytes twice. All four have a unit, and so a TLB, of their own.
	result := trial{body: "float x = in[i];\nx += in[i ^ 1];\nout[i] = x;"}.run(t)
	first, second := line(t, result, 1), line(t, result, 2)
	expect(t, "L1 at first", [2]uint64{first.L1Hits, first.L1Misses}, [2]uint64{0, 32})
	expect(t, "L2 at first", [2]uint64{first.L2Hits, first.L2Misses}, [2]uint64{0, 32})
	expect(t, "TLB at first", [2]uint64{first.TLBHits, first.TLBMisses}, [2]uint64{4, 4})
	expect(t, "L1 again", [2]uint64{second.L1Hits, second.L1Misses}, [2]uint64{32, 0})
	expect(t, "bytes to and from memory", result.Kernel.MemoryBytes, 2*1024)

	// All read the same 256 bytes, which only the first finds in memory.
	shared := line(t, trial{body: "float x = in[l];\nout[i] = x;"}.run(t), 1)
	expect(t, "L2 of shared data", [2]uint64{shared.L2Hits, shared.L2Misses}, [2]uint64{24, 8})
}

func TestOccupancy(t *testing.T) {
	// 228 KiB of local memory hold five groups of 40 KiB and 1 KiB for the driver.
	o := trial{body: "local float t[10240]; t[l] = 1;" + barrier + "out[i] = t[n];"}.run(t).Kernel.Occupancy
	expect(t, "by local memory", o, device.Occupancy{Groups: 5, Wavefronts: 10, MaxWavefronts: 64, Limiter: device.ByLocalMemory})
	o = trial{body: "out[i] = 1;", local: 32}.run(t).Kernel.Occupancy
	expect(t, "by groups", o, device.Occupancy{Groups: 32, Wavefronts: 32, MaxWavefronts: 64, Limiter: device.ByGroups})
	o = trial{body: "float a[100]; for (int k = 0; k < 100; k++) a[k] = in[i + k];" + barrier + "for (int k = 0; k < 100; k++) out[i + k] = a[k];"}.run(t).Kernel.Occupancy
	expect(t, "by registers", o.Limiter, device.ByRegisters)
	o = trial{body: "local float t[64][64]; t[n][l] = 1; float x = 0; for (int j = 0; j < n; j++) {" + barrier +
		"for (int k = 0; k < 64; k++) x += t[k][l]; } out[i] = x;", local: 256, global: 256}.run(t).Kernel.Occupancy
	expect(t, "addresses that differ by constants share a register", o.Limiter, device.ByWavefronts)
}

func TestLinesAddUpToTheTime(t *testing.T) {
	k := trial{global: 1 << 16, body: "float x = in[3 * i];\nfor (int k = 0; k < n; k++)\nx = sin(x);\nout[i] = x;"}.run(t).Kernel
	sum := 0.0
	for _, l := range k.Lines {
		sum += l.Seconds
	}
	expect(t, "the lines' sum is the kernel's", math.Abs(sum/k.Seconds-1) < 1e-9, true)
}

func TestALongGroupIsBlamedOnItsOwnLines(t *testing.T) {
	result := trial{global: 1 << 18, body: "float x = in[i];\nif (get_group_id(0) == 0) for (int k = 0; k < 99 * n; k++) x = sin(x);\nout[i] = x;"}.run(t)
	expect(t, "the loop has most of the time", line(t, result, 2).Seconds > 0.8*result.Kernel.Seconds, true)
}

func TestAdviceNamesTheProblemAndItsLine(t *testing.T) {
	for problem, c := range map[data.Problem]trial{
		data.Uncoalesced:   {body: "\nfloat x = in[i * 32];\nout[i] = x;", bytes: 128 << 20},
		data.BankConflicts: {body: "local float t[8192]; t[l] = 1;" + barrier + "float x = 0;\nfor (int k = 0; k < n; k++) x += t[l * 32 + k];\nout[i] = x;"},
		data.Divergence:    {body: "float x = i;\nif (l % 8 == 0)\nfor (int k = 0; k < n; k++) x = sin(x);\nout[i] = x;"},
		data.Contention:    {body: "\natomic_add((global int *)out + l % 2, i);"},
		data.PrivateMemory: {body: "float a[64] = {0};\nfor (int k = 0; k < n; k++) a[(k + l) % 64] += k;\nout[i] = a[n];"},
		data.Unbalanced:    {body: "float x = in[i];\nif (get_group_id(0) == 0) for (int k = 0; k < 99 * n; k++) x = sin(x);\nout[i] = x;"},
		data.SmallGroups:   {body: "out[i] = 1;", local: 8},
		data.LowOccupancy:  {body: "local float t[12000]; t[l] = in[i];" + barrier + "out[i] = t[n];"},
	} {
		t.Run(string(problem), func(t *testing.T) {
			c.global, c.local, c.bytes, c.effort = 1<<20, cmp.Or(c.local, 256), cmp.Or(c.bytes, 4<<20), quick
			advice := slices.DeleteFunc(c.run(t).Advice, func(a data.Advice) bool { return a.Problem == data.Hot })
			best := slices.MaxFunc(advice, func(a, b data.Advice) int { return cmp.Compare(a.Seconds, b.Seconds) })
			expect(t, "problem", best.Problem, problem)
			expect(t, "on the second line, or the kernel's", best.Line == 2 || best.Line == 1000 && !strings.Contains(c.body, "\n"), true)
		})
	}
}

func TestGoodKernelsGetNoComplaint(t *testing.T) {
	for _, body := range []string{"out[i] = in[i] * in[n];", "if (i < (1 << 20) - 5) out[i] = in[i];"} {
		for _, a := range (trial{body: body, global: 1 << 20, local: 512, bytes: 4 << 20, effort: quick}).run(t).Advice {
			expect(t, body, a.Problem, data.Hot)
		}
	}
}
