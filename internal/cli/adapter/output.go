package adapter

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/google/go-dap"
	"golang.org/x/text/encoding/unicode"
)

// An output turns what the program writes into events.
type output struct {
	sender           *sender
	readers, writers []*os.File
	copying          sync.WaitGroup
}

// pipe returns a file for the program to write to. What it writes becomes output events of the category.
func (o *output) pipe(category string) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.readers = append(o.readers, reader)
	o.writers = append(o.writers, writer)
	o.copying.Go(func() {
		defer reader.Close()
		// The decoder keeps a character from being split between two events.
		_, _ = io.Copy(eventWriter{o.sender, category}, unicode.UTF8.NewDecoder().Reader(reader))
	})
	return writer, nil
}

// close waits until all output has been passed on. It gives up after a while, as a daemon may hold the pipes open.
func (o *output) close() {
	const timeout = 2 * time.Second
	for i, writer := range o.writers {
		_ = writer.Close()
		_ = o.readers[i].SetReadDeadline(time.Now().Add(timeout)) // it may be closed by now
	}
	o.copying.Wait()
}

// An eventWriter sends each write as an output event.
type eventWriter struct {
	sender   *sender
	category string
}

func (w eventWriter) Write(text []byte) (int, error) {
	w.sender.event("output", dap.OutputEventBody{Category: w.category, Output: string(text)})
	return len(text), nil
}
