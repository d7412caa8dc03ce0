package journal

import (
	"encoding/binary"
	"os"
)

// countSize is the size in bytes of each count in a file.
const countSize = 8

// Counts is a table of numbers in a file beside a journal. A number that changes is overwritten, so that repeats take
// no space. It is not safe for concurrent use.
type Counts struct {
	*os.File

	// table is what the file is to hold. Its bytes from changedFrom up to changedTo are not saved yet.
	table                  []byte
	changedFrom, changedTo int
}

// CreateCounts starts a table whose numbers are all 0.
func CreateCounts(path string) (*Counts, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &Counts{File: file}, nil
}

// Set changes the number with an index. The caller must then call Save.
func (c *Counts) Set(index int, count uint64) {
	from, to := index*countSize, (index+1)*countSize
	c.table = append(c.table, make([]byte, max(to-len(c.table), 0))...)
	binary.LittleEndian.PutUint64(c.table[from:], count)
	if c.changedTo == 0 || from < c.changedFrom {
		c.changedFrom = from
	}
	c.changedTo = max(c.changedTo, to)
}

// Add is Set for a number that grows.
func (c *Counts) Add(index int, more uint64) { c.Set(index, Table(c.table).At(index)+more) }

// Save writes all the numbers that have changed, with one system call.
func (c *Counts) Save() error {
	if c.changedTo == 0 {
		return nil
	}
	_, err := c.WriteAt(c.table[c.changedFrom:c.changedTo], int64(c.changedFrom))
	c.changedTo = 0
	return err
}

// A Table is the content of a file of Counts.
type Table []byte

// At returns the number with an index.
func (t Table) At(index int) uint64 {
	if (index+1)*countSize > len(t) {
		return 0
	}
	return binary.LittleEndian.Uint64(t[index*countSize:])
}
