package data

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// An Entry is one thing that a process records. It has one of its fields set.
type Entry struct {
	Device *Device
	// Model is one launch as the model saw it. Models are numbered from 1 in each process.
	Model *Model
	// Repeat is the number of a model that stands for one more launch.
	Repeat  int
	Command *Command
	Omitted int // further commands
}

// A Model is a kernel with one launch, and the advice about it.
type Model struct {
	Kernel Kernel
	Advice []Advice
	// Varies says that the launches which it stands for need not count the same.
	Varies bool
}

const journalSuffix = ".profile"

// A Journal is where a process leaves its entries. Each is written at once, as the process may not end in order.
type Journal struct{ encoder *gob.Encoder }

// NewJournal starts a journal in the directory of a run.
func NewJournal(dir string) (*Journal, error) {
	// The names sort in the order in which the processes started.
	file, err := os.CreateTemp(dir, strconv.FormatInt(time.Now().UnixNano(), 10)+"-*"+journalSuffix)
	if err != nil {
		return nil, err
	}
	return &Journal{gob.NewEncoder(file)}, nil
}

// Write appends an entry.
func (j *Journal) Write(e Entry) error { return j.encoder.Encode(&e) }

// Read merges the journals in the directory of a run. It returns nil if there are none.
func Read(dir string) (*Profile, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	m := merger{Profile: *Empty()}
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), journalSuffix) {
			continue
		}
		if err := m.read(filepath.Join(dir, file.Name())); err != nil {
			return nil, fmt.Errorf("cannot read the profile of a process: %w", err)
		}
	}
	if m.processes == 0 {
		return nil, nil
	}
	return m.finish(), nil
}

func (m *merger) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	m.processes++
	first := len(m.models)
	for decoder := gob.NewDecoder(file); ; {
		var e Entry
		switch err := decoder.Decode(&e); {
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF): // a process may be killed as it writes
			return nil
		case err != nil:
			return err
		case e.Device != nil:
			m.Device = e.Device
		case e.Model != nil && (m.Device == nil || len(e.Model.Kernel.Busy) == 0):
			return fmt.Errorf("a launch of '%s' lacks its device or its times", e.Model.Kernel.Name)
		case e.Model != nil:
			m.models = append(m.models, repeated{e.Model, 1})
		case e.Repeat > 0 && first+e.Repeat <= len(m.models):
			m.models[first+e.Repeat-1].times++
		case e.Command != nil:
			e.Command.Process = m.processes
			m.Commands = append(m.Commands, *e.Command)
		default:
			m.OmittedCommands += e.Omitted
		}
	}
}
