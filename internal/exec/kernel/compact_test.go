package kernel_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"clinic/internal/check"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/device"
	"clinic/internal/core/finding"
	"clinic/internal/core/memory"
	"clinic/internal/core/options"
	"clinic/internal/exec/kernel"
	"clinic/internal/exec/kernel/kerneltest"
	"clinic/internal/exec/pipeline"
)

const (
	sparseItems = 1024
	tableSize   = 4<<20 + 40 // so its last block is short
)

// onBothEngines runs a test with the first kernel of a source, on four threads.
func onBothEngines(t *testing.T, source string, test func(*testing.T, *kernel.Kernel)) {
	t.Helper()
	code := kerneltest.Compile(t, source, "")
	for name, chosen := range map[string]options.Engine{"interp": options.Interp, "jit": options.JIT} {
		t.Run(name, func(t *testing.T) {
			program, err := kernel.Load(code, kernel.Settings{
				Checks: options.AllChecks, Engine: chosen, Threads: 4, WavefrontSize: device.Default().WavefrontSize,
			})
			if err != nil {
				t.Fatal(err)
			}
			defer program.Release()
			test(t, program.Kernels[0])
		})
	}
}

func zeroedView(t *testing.T, size uint64) *memory.View {
	t.Helper()
	allocation, err := memory.Allocate(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(allocation.Free)
	allocation.MarkWritten(memory.Range{End: size})
	return &memory.View{Allocation: allocation, Size: size}
}

func sparseLaunch(views ...*memory.View) *kernel.Launch {
	grid := engine.Grid{Dimensions: 1, Global: [3]uint64{sparseItems, 1, 1}, Local: [3]uint64{32, 1, 1}}
	launch := &kernel.Launch{Grid: grid}
	for _, view := range views {
		launch.Args = append(launch.Args, kernel.Arg{Buffer: view})
	}
	return launch
}

func setWord(view *memory.View, i int, word uint64) {
	binary.LittleEndian.PutUint64(view.Allocation.Bytes()[8*i:], word)
}

// Each block that is touched gets one slot of its own, and none is skipped, however many work-items touch it at once
// and whatever earlier launches have left in the directory.
func TestPackingLeavesNoGaps(t *testing.T) {
	const source = `kernel void k(global char *table, global ulong *at) { at[get_global_id(0)] += 0; }`
	onBothEngines(t, source, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		compact := check.Options{Compact: true}
		f := k.Function().Clone()
		table := &ir.Object{Space: ir.Global, Align: 1, Param: k.Params[0]}
		f.AddShadow(ir.Shadow{
			Of: table, Field: check.Directory, Granule: check.DirectoryBlock, Width: check.DirectoryEntry,
		})
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Op == ir.Write {
				v.Args[3] = compact.Pack(b, f.Object(table), v.Args[3], f.Bool(true))
			}
			return v
		})
		build, err := k.BuildFrom(f, pipeline.Recipe{Options: compact})
		if err != nil {
			t.Fatal(err)
		}
		defer build.Release()

		at := zeroedView(t, 8*sparseItems)
		launch := sparseLaunch(zeroedView(t, tableSize), at)
		random := rand.New(rand.NewPCG(1, 2))
		const block, lastBlock = check.DirectoryBlock, tableSize / check.DirectoryBlock
		for round := range 20 {
			offsets := make([]uint64, sparseItems)
			for i := range offsets {
				offsets[i] = (lastBlock-37*random.Uint64N(uint64(2+20*round)))*block + random.Uint64N(tableSize%block)
				setWord(at, i, offsets[i])
			}
			bound := build.Bind(launch)
			if _, err := bound.Run(build, 0, launch.Grid.GroupCount(), 4); err != nil {
				t.Fatal(err)
			}
			bound.Close()

			slots, blocks := map[uint64]uint64{lastBlock: lastBlock}, map[uint64]uint64{lastBlock: lastBlock}
			for i, offset := range offsets {
				packed := binary.LittleEndian.Uint64(at.Allocation.Bytes()[8*i:])
				slot, known := slots[offset/block]
				if packed%block != offset%block || known && slot != packed/block {
					t.Fatalf("round %d: offset %d became %d, and its block had slot %d", round, offset, packed, slot)
				}
				slots[offset/block] = packed / block
				blocks[packed/block] = offset / block
			}
			for slot := range uint64(len(slots) - 1) {
				if _, taken := blocks[slot]; !taken {
					t.Fatalf("round %d: %d blocks leave slot %d free", round, len(slots), slot)
				}
			}
		}
	})
}

// Launches that use the same memory for their stamps see their own races, and nothing of each other.
func TestRacesInSparseLaunches(t *testing.T) {
	const source = `kernel void k(global int *to, global const int *from, global const ulong *at) {
		to[at[2 * get_global_id(0)]] = from[at[2 * get_global_id(0) + 1]] + get_global_id(0);
	}`
	const words, shift = tableSize / 4, 96 // the shift is no multiple of a block
	onBothEngines(t, source, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		whole, at := zeroedView(t, tableSize), zeroedView(t, 16*sparseItems)
		tail := &memory.View{Allocation: whole.Allocation, Offset: 4 * shift, Size: tableSize - 4*shift}
		for _, from := range []*memory.View{zeroedView(t, tableSize), tail} {
			launch := sparseLaunch(whole, from, at)
			if !k.RecipeFor(launch).Compact {
				t.Fatal("the launch is not taken for a sparse one")
			}
			for round := range 24 {
				// The places move from work-item to work-item, and one is the last word.
				place := func(i int) uint64 { return uint64(words - 1 - (i+100*round)%sparseItems*1000) }
				for i := range sparseItems {
					setWord(at, 2*i, place(i))
					setWord(at, 2*i+1, place(i)-shift-1)
				}
				want := ""
				switch {
				case round%4 == 1:
					setWord(at, 2*700, place(3))
					want = fmt.Sprint(finding.DataRace)
				case round%4 == 3 && from == tail:
					setWord(at, 2*700+1, place(3)-shift)
					want = fmt.Sprint(finding.DataRace)
				}
				result, err := k.Run(launch)
				got := ""
				for _, f := range result.Findings {
					got += fmt.Sprint(f.Kind)
				}
				if err != nil || got != want {
					t.Fatalf("round %d: error %v, findings %v, want %q", round, err, result.Findings, want)
				}
			}
		}
	})
}

func TestDenseLaunchEndsCompactionForAWhile(t *testing.T) {
	const source = `kernel void k(global int *table, global const ulong *step) {
		for (ulong i = get_global_id(0); i < 1 << 14; i += get_global_size(0))
			table[i * step[0] + step[1]] = 1;
	}`
	onBothEngines(t, source, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		step := zeroedView(t, 16)
		launch := sparseLaunch(zeroedView(t, tableSize), step)
		var start uint64
		compactsAfter := func(words uint64) bool {
			start++ // so that no launch has a precedent
			setWord(step, 1, start)
			setWord(step, 0, words)
			if _, err := k.Run(launch); err != nil {
				t.Fatal(err)
			}
			return k.RecipeFor(launch).Compact
		}
		if !compactsAfter(1) || compactsAfter(64) {
			t.Fatal("only the launch that touches every block should end compaction")
		}
		for launches := 0; !compactsAfter(1); launches++ {
			if launches == 100 {
				t.Fatal("compaction never starts again")
			}
		}
	})
}
