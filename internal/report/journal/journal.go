// Package journal lets the processes of a run pass records on to the launcher, however they end.
//
// A journal is a file in the run's directory, to which one process appends gob-encoded records. Nothing is buffered,
// so a process that crashes or is killed loses at most the record that it was writing. The launcher may read a journal
// at any time. The suffix of the file's name says what its records are: findings have one, and profiles another.
//
// Only the release that wrote a journal ever reads it, so the format has no version.
package journal

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"clinic/internal/sys/filelock"
)

// NewStem returns a new path in a directory, to which the caller adds the suffix of a journal. Files that belong
// with the journal may have the same stem and other suffixes.
func NewStem(dir string) string {
	// Processes in different containers may have the same ID, hence the random part.
	return filepath.Join(dir, fmt.Sprintf("%d-%d-%d", time.Now().UnixNano(), os.Getpid(), rand.Uint32()))
}

// Creator returns the ID of the process that created a journal, whether or not it is still alive.
func Creator(path string) (pid int) {
	_, afterTime, _ := strings.Cut(filepath.Base(path), "-")
	number, _, _ := strings.Cut(afterTime, "-")
	pid, _ = strconv.Atoi(number) // 0 for a name that NewStem did not make
	return pid
}

// LiveWriter returns the other process that still has a journal open for writing, if there is one.
func LiveWriter(path string) (pid int, ok bool) { return filelock.Holder(path) }

// A Writer appends records to a journal. It is not safe for concurrent use.
type Writer[Record any] struct {
	file    *os.File
	encoder *gob.Encoder
}

// Create starts a journal. Its path is a stem from NewStem with a suffix.
func Create[Record any](path string) (*Writer[Record], error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	_ = filelock.Hold(file) // on a file system without locks the journal still works, but LiveWriter finds nobody
	return &Writer[Record]{file, gob.NewEncoder(file)}, nil
}

// Append writes a record to the file at once.
func (w *Writer[Record]) Append(record *Record) error { return w.encoder.Encode(record) }

// Close ends the journal. A process that exits need not call it.
func (w *Writer[Record]) Close() error { return w.file.Close() }

// List returns the paths of the files in a directory that have a suffix. Journals come oldest first.
func List(dir, suffix string) ([]string, error) {
	files, err := os.ReadDir(dir)
	var paths []string
	for _, file := range files {
		if strings.HasSuffix(file.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, file.Name()))
		}
	}
	return paths, err
}

// Read calls visit with each record of a journal, in order, and stops at the first error. An incomplete record at the
// end is left out and is no error: its process is still writing it, or died while it did.
func Read[Record any](path string, visit func(*Record) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	for {
		record := new(Record)
		err := decoder.Decode(record)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return err
		}
	}
}
