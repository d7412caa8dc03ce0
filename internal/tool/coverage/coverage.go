// Package coverage records, in each process of a run, which lines and branches its kernels have run.
//
// The compiler adds the probes (see opt.AddProbes), and the engines count them. This tool places them in the user's
// files when a program is built, and adds up their counts after each launch. The launcher sums up the records of all
// processes (package lcov).
package coverage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"weak"

	"clinic/internal/exec/job"
	"clinic/internal/exec/kernel"
	"clinic/internal/report/lcov"
)

type tool struct {
	*job.Environment

	mutex   sync.Mutex // a host may build a program while a launch ends
	journal *lcov.Journal
	// Each program has a range of the journal's counters: one for each of its probes, and then one for each kernel.
	// These maps have the start of that range. A program that is built again gets the same one.
	byProgram map[weak.Pointer[kernel.Program]]int
	byContent map[[sha256.Size]byte]int
	counters  int // how many are in use
}

// Open returns the tool, or nil if the options do not ask for it.
func Open(env *job.Environment) (job.Tool, error) {
	if env.Options.Coverage != "" {
		return nil, errors.New("--coverage needs its launcher: start the program with 'clinic run'")
	}
	if !env.Options.CountsCoverage() {
		return nil, nil
	}
	journal, err := lcov.NewJournal(env.Options.CoverageDir)
	if err != nil {
		env.Reporter.Note(fmt.Sprintf("a process cannot reach its launcher, and is left out of the coverage: %v", err))
		return nil, nil
	}
	t := &tool{
		Environment: env, journal: journal,
		byProgram: map[weak.Pointer[kernel.Program]]int{}, byContent: map[[sha256.Size]byte]int{},
	}
	env.Built = t.built
	return t, nil
}

func (t *tool) built(program *kernel.Program, from *job.Program) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.firstCounter(program, from)
}

// firstCounter returns where the counters of a program start. It records the program if that is new.
func (t *tool) firstCounter(program *kernel.Program, from *job.Program) int {
	if first, known := t.byProgram[weak.Make(program)]; known {
		return first
	}
	content := sha256.Sum256(slices.Concat(from.Code, []byte(from.Source)))
	first, known := t.byContent[content]
	if !known {
		first = t.counters
		t.counters += program.Probes.Counters + len(program.Kernels)
		t.byContent[content] = first
		t.check(t.journal.Programs.Append(describer{t.Reporter, from.Source, first}.describe(program)))
	}
	t.byProgram[weak.Make(program)] = first
	return first
}

// Run implements job.Tool. It saves the counts after each launch, as the process may never end in order.
func (t *tool) Run(j *job.Job, next job.Runner) (kernel.Result, error) {
	j.WantCoverage = true
	result, err := next(j)
	j.WantCoverage = false

	t.mutex.Lock()
	defer t.mutex.Unlock()
	program := j.Kernel.Program()
	first := t.firstCounter(program, j.Program)
	for counter, count := range result.Coverage {
		t.journal.Counters.Add(first+counter, count)
	}
	t.journal.Counters.Add(first+program.Probes.Counters+slices.Index(program.Kernels, j.Kernel), 1)
	t.check(t.journal.Counters.Save())
	return result, err
}

func (t *tool) check(err error) {
	if err != nil {
		t.Reporter.Failure(fmt.Errorf("cannot record the coverage: %w", err))
	}
}

// Close implements job.Tool. There is nothing to flush.
func (*tool) Close() {}
