package kernel_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"clinic/internal/core/memory"
	"clinic/internal/exec/kernel"
)

func TestFootprintFollowsAnAccessIntoTheNextPage(t *testing.T) {
	onEachEngine(t, `typedef struct { uint words[8]; } Record;
kernel void k(global uint *p) {
    *(global Record *)(p + 3071) = *(global Record *)(p + 1023);
}`, func(t *testing.T, k *kernel.Kernel) {
		t.Helper()
		launch := over(make([]uint32, 5000), 1, 1)
		launch.WantFootprints = true
		result, err := k.Run(launch)
		if err != nil {
			t.Fatal(err)
		}
		want := []kernel.Footprint{{Read: []memory.Range{{Start: 4092, End: 4124}}, Written: []memory.Range{{Start: 12284, End: 12316}}}}
		if difference := cmp.Diff(want, result.Footprints); difference != "" {
			t.Errorf("-want +got:\n%s", difference)
		}
	})
}
