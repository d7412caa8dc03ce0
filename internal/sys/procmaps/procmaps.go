// Package procmaps lists what this process has mapped.
package procmaps

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Mapping is pages with one origin and the same rights.
type Mapping struct {
	Start, End                     uint64
	Readable, Writable, Executable bool
	Offset                         uint64 // in the file
	Name                           string // a file's absolute path, a name such as "[heap]", or nothing
}

// Mappings are in the order of their addresses.
type Mappings []Mapping

// Read returns the present mappings.
func Read() (Mappings, error) {
	text, err := os.ReadFile("/proc/self/maps")
	return parse(string(text)), err
}

func parse(text string) (all Mappings) {
	for line := range strings.Lines(text) {
		var m Mapping
		var rights, device, inode string
		if _, err := fmt.Sscanf(line, "%x-%x %s %x %s %s", &m.Start, &m.End, &rights, &m.Offset, &device, &inode); err != nil {
			continue
		}
		m.Readable, m.Writable, m.Executable = strings.Contains(rights, "r"), strings.Contains(rights, "w"), strings.Contains(rights, "x")
		if name := strings.IndexAny(line, "/["); name >= 0 {
			m.Name = strings.TrimSuffix(line[name:], "\n")
		}
		all = append(all, m)
	}
	return all
}

// At returns the mapping that holds an address, or else one with no rights and no name.
func (all Mappings) At(address uint64) (m Mapping, found bool) {
	if i := slices.IndexFunc(all, func(m Mapping) bool { return m.Start <= address && address < m.End }); i >= 0 {
		return all[i], true
	}
	return Mapping{}, false
}
