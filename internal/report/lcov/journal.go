package lcov

import (
	"os"
	"strings"

	"clinic/internal/report/journal"
)

// Each process has a journal of the programs that it has built, and beside that a table of their counters.
const (
	programsSuffix = ".programs"
	countersSuffix = ".counters"
)

// A Program says what some counters of a process stand for. It names each by its index in the process's table.
type Program struct {
	Kernels   []Counted // each counts its launches
	Functions []Counted // each counts its calls
	Lines     []Counted
	Branches  []Branch
}

// A Place is a line of a file that the user can open. It is zero in a program without line information.
type Place struct {
	File string
	Line int
}

// A Counted is a place with a counter. A line has no name.
type Counted struct {
	Place
	Name    string
	Counter int
}

// A Branch has the counters of the work-items that reach it, and of those that go its first way.
type Branch struct {
	Place
	// Column and Ordinal tell apart the branches of a line. Those of a switch or of a macro have the same column.
	Column, Ordinal int
	Reached, Taken  int
}

// A Journal is where a process leaves its coverage.
type Journal struct {
	Programs *journal.Writer[Program]
	Counters *journal.Counts
}

// NewJournal starts a journal in the directory of a run.
func NewJournal(dir string) (*Journal, error) {
	stem := journal.NewStem(dir)
	counters, err := journal.CreateCounts(stem + countersSuffix)
	if err != nil {
		return nil, err
	}
	programs, err := journal.Create[Program](stem + programsSuffix)
	if err != nil {
		_ = counters.Close()
		return nil, err
	}
	return &Journal{programs, counters}, nil
}

// Read sums up the journals in the directory of a run.
func Read(dir string) (*Coverage, error) {
	c := new(Coverage)
	paths, err := journal.List(dir, programsSuffix)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		counters, err := os.ReadFile(strings.TrimSuffix(path, programsSuffix) + countersSuffix)
		if err != nil {
			return nil, err
		}
		err = journal.Read(path, func(p *Program) error {
			c.add(p, counters)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}
