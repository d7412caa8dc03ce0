package oracle

import (
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"clinic/internal/core/cache/cachetest"
	"clinic/internal/core/options"
)

var (
	firstSeed   = flag.Uint64("oracle.seed", 0, "the seed of the first random kernel")
	kernelCount = flag.Uint64("oracle.kernels", 600, "how many random kernels to compare with the oracle")
	shownCount  = flag.Int("oracle.show", 3, "how many failing kernels to shrink and print")
)

func TestMain(m *testing.M) { cachetest.Main(m) }

// Kernels with consecutive seeds form a batch. They share a setup and are compiled together, as Clang is slow to start.
const batchSize = 20

func setupOf(batch uint64) setup {
	return setup{
		wavefrontSize: []int{8, 8, 16, 8, 8, 32, 8}[batch%7],
		threads:       []int{1, 2, 4}[batch%3],
		// Experiments read and copy local memory that nobody has written.
		checks:   []options.Checks{options.Races | options.Sync, options.AllChecks &^ options.Uninit}[batch%2],
		lockstep: batch%5 == 1,
	}
}

// TestRandomKernels compares the findings of both engines with the oracle's verdicts.
func TestRandomKernels(t *testing.T) {
	count := *kernelCount
	if testing.Short() {
		count = min(count, 2*batchSize)
	}
	started := time.Now()
	c := &census{verdicts: map[verdict]int{}}
	t.Run("from seed", func(t *testing.T) {
		for first, end := *firstSeed, *firstSeed+count; first < end; first += batchSize - first%batchSize {
			t.Run(fmt.Sprint(first), func(t *testing.T) {
				t.Parallel()
				c.runBatch(t, first, min(end, first+batchSize-first%batchSize))
			})
		}
	})
	rate := float64(c.kernels) / time.Since(started).Seconds()
	t.Logf("%d of %d kernels fail; %.1f kernels a second", c.failures, c.kernels, rate)
	c.checkVariety(t)
}

// A census counts what the batches of a test have seen. They run in parallel.
type census struct {
	mutex             sync.Mutex
	kernels, failures int
	trials, lenient   int
	verdicts          map[verdict]int // of objects, in all trials
	droppable         int             // the races among them that the check need not report
}

func (c *census) runBatch(t *testing.T, first, end uint64) {
	t.Helper()
	s := setupOf(first / batchSize)
	var programs []*program
	for seed := first; seed < end; seed++ {
		programs = append(programs, generate(seed, s.wavefrontSize, s.lockstep))
	}
	trials, err := s.try(programs, options.Interp, options.JIT)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range programs {
		failuresSoFar := c.count(trials[i])
		failure := firstFailure(trials[i])
		if failure == nil {
			continue
		}
		t.Errorf("-oracle.seed %d -oracle.kernels 1: %s: %s", first+uint64(i), failure.engine, failure.mismatches[0])
		if failuresSoFar > *shownCount {
			continue
		}
		if smallest := s.shrink(p, failure); smallest != nil {
			t.Logf("shrunk, with %s, on %s", s, smallest)
		} else {
			t.Logf("it does not fail again by itself; with %s, on %s", s, failure)
		}
	}
}

// count adds the trials of one kernel, and returns how many kernels have failed.
func (c *census) count(trials []*trial) (failures int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.kernels++
	c.failures += truth(firstFailure(trials) != nil)
	for _, t := range trials {
		isLenient := false
		for o, j := range t.judgements {
			c.verdicts[j.verdict]++
			c.droppable += truth(j.verdict > ordered && t.mayBeDropped(o))
			isLenient = isLenient || j.lenient
		}
		c.trials++
		c.lenient += truth(isLenient)
	}
	return c.failures
}

// checkVariety fails if the kernels are so one-sided that a wrong check could agree with the oracle.
func (c *census) checkVariety(t *testing.T) {
	t.Helper()
	conflicts := c.verdicts[ordered] + c.verdicts[sameValue] + c.verdicts[racy]
	t.Logf("%d launches; %d objects without a conflict, and %d with one", c.trials, c.verdicts[noConflict], conflicts)
	shares := []struct {
		what        string
		part, whole int
		least, most float64 // in percent
	}{
		{"objects with a conflict are ordered", c.verdicts[ordered], conflicts, 35, 65},
		{"objects with a conflict have a race", c.verdicts[racy], conflicts, 35, 65},
		{"objects with a conflict get the same-value warning", c.verdicts[sameValue], conflicts, 0.5, 10},
		{"objects with a conflict have a race that may be dropped as secondary", c.droppable, conflicts, 0, 5},
		{"launches get the warning about OpenCL C 1.x", c.lenient, c.trials, 1, 15},
	}
	const enoughKernels = 300
	for _, share := range shares {
		percent := 100 * float64(share.part) / float64(max(share.whole, 1))
		t.Logf("%.1f%% of the %s", percent, share.what)
		if c.kernels >= enoughKernels && (percent < share.least || percent > share.most) {
			t.Errorf("that should be between %v%% and %v%%", share.least, share.most)
		}
	}
}
