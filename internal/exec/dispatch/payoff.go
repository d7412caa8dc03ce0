package dispatch

import (
	"time"

	"clinic/internal/sys/process"
)

// These are rough times for making machine code, and for getting it from the cache on disk. Even that takes the JIT's
// own passes, as the cache's key is their result.
const (
	compileKernel    = 12 * time.Millisecond
	compileOperation = 110 * time.Microsecond // and as much again beyond the first cheapOperations
	cheapOperations  = 2000
	loadKernel       = time.Millisecond
	loadOperation    = 8 * time.Microsecond
)

// usualShrinking is by how many times the proofs usually make a kernel smaller.
const usualShrinking = 2

func timeToCompile(operations int) time.Duration {
	return compileKernel + compileOperation*time.Duration(operations+max(operations-cheapOperations, 0))
}

// A payoff weighs the time that one variant spends in the interpreter against the price of its machine code.
//
// The code is made once the interpreter is going to take half of that price, as later runs of the program will find it
// in the cache. A kernel that has run for some time is taken to run for half as long again in later launches.
type payoff struct {
	price time.Duration
	spent time.Duration // see stopwatch
	// wasCompiled says that an earlier run has left the code in the cache.
	wasCompiled bool
}

// priceOf returns the time that it takes to get machine code for so many operations.
func priceOf(operations int, wasCompiled bool) time.Duration {
	if wasCompiled {
		return loadKernel + loadOperation*time.Duration(operations)
	}
	return timeToCompile(operations)
}

// isDue reports whether to compile, given how long each of the groups that are left of a launch is likely to take.
func (p *payoff) isDue(perGroup time.Duration, groups uint64) bool {
	expected := 1.5 * float64(p.spent)
	if p.spent >= 2*p.timeSlice() { // the first slice also pays for page faults and first findings, so it misleads
		expected += float64(perGroup) * float64(groups)
	}
	return expected >= float64(p.price/2)
}

// isDueAtOnce reports whether to load code that is in the cache without trying the interpreter first. It takes the
// nanoseconds that the interpreter may need at most. Such code has paid a far higher price before.
func (p *payoff) isDueAtOnce(longest float64) bool {
	return p.wasCompiled && longest >= float64(p.price)
}

func (p *payoff) makeDue() { p.spent = p.price }

// timeSlice returns how long to interpret before asking again.
func (p *payoff) timeSlice() time.Duration { return p.price / 48 }

// patience returns how long a time slice may take before it is better to start the launch again as machine code.
func (p *payoff) patience() time.Duration { return p.price / 2 }

// A stopwatch measures how long some groups would have taken on an idle machine, for which the prices are.
type stopwatch struct {
	clock     time.Time
	processor time.Duration
}

func startStopwatch() stopwatch { return stopwatch{time.Now(), process.OwnTime()} }

// elapsed takes the sum of the times by the clock for which threads have worked since the start.
func (s stopwatch) elapsed(work time.Duration) time.Duration {
	return withoutWaiting(time.Since(s.clock), work, process.OwnTime()-s.processor)
}

// withoutWaiting takes from a time the share in which threads had work but no processor.
func withoutWaiting(elapsed, work, processorTime time.Duration) time.Duration {
	// The system adds up the time of running threads only at each tick of its clock.
	const tick = 4 * time.Millisecond
	if elapsed < tick || processorTime >= work {
		return elapsed
	}
	return time.Duration(float64(elapsed) * float64(processorTime) / float64(work))
}
