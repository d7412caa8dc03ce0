package data

import (
	"fmt"

	"clinic/internal/report/journal"
)

// An Entry is one thing that a process records. It has one of its fields set.
type Entry struct {
	Device *Device
	// Model is one launch as the model saw it. Models are numbered from 1 in each process.
	Model *Model
	// Repeat is the number of a model that stands for one more launch.
	Repeat  int
	Command *Command
	Omitted int // how many further commands are left out of the timeline
}

// A Model is a kernel with one launch, and the advice about it.
type Model struct {
	Kernel Kernel
	Advice []Advice
	// Varies says that the other launches which it stands for might have given other counts.
	Varies bool
}

const journalSuffix = ".profile"

// NewJournal starts this process's journal in the directory of a run.
func NewJournal(dir string) (*journal.Writer[Entry], error) {
	return journal.Create[Entry](journal.NewStem(dir) + journalSuffix)
}

// Read merges the journals in the directory of a run. It returns nil if there are none.
func Read(dir string) (*Profile, error) {
	paths, err := journal.List(dir, journalSuffix)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	m := merger{Profile: *Empty()}
	for i, path := range paths {
		if err := m.readProcess(path, i+1); err != nil {
			return nil, fmt.Errorf("cannot read the profile of a process: %w", err)
		}
	}
	return m.finish(), nil
}

// readProcess adds the journal of the process with the given number.
func (m *merger) readProcess(path string, process int) error {
	firstModel := len(m.models)
	return journal.Read(path, func(e *Entry) error {
		switch {
		case e.Device != nil:
			m.Device = e.Device
		case e.Model != nil && (m.Device == nil || len(e.Model.Kernel.Busy) == 0):
			return fmt.Errorf("a launch of '%s' lacks its device or its times", e.Model.Kernel.Name)
		case e.Model != nil:
			m.models = append(m.models, repeated{e.Model, 1})
		case e.Repeat > 0 && firstModel+e.Repeat <= len(m.models):
			m.models[firstModel+e.Repeat-1].times++
		case e.Command != nil:
			e.Command.Process = process
			m.Commands = append(m.Commands, *e.Command)
		default:
			m.OmittedCommands += e.Omitted
		}
		return nil
	})
}
