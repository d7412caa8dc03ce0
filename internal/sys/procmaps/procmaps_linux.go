package procmaps

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

const heapName = "[heap]"

func readOwn() (Mappings, error) { return readFile("/proc/self/maps") }

func readOf(pid int) (Mappings, error) { return readFile(fmt.Sprintf("/proc/%d/maps", pid)) }

func readFile(path string) (Mappings, error) {
	text, err := os.ReadFile(path)
	return parse(string(text)), err
}

// parse reads lines that give the addresses, the rights, the offset, the device, the inode and perhaps a name:
//
//	1000-2000 r-xp 00003000 08:01 7    /usr/bin/host
func parse(text string) (all Mappings) {
	for line := range strings.Lines(text) {
		fields := strings.SplitN(line, " ", 4)
		if len(fields) < 4 {
			continue
		}
		start, end, _ := strings.Cut(fields[0], "-")
		rights := fields[1]
		m := Mapping{Start: hexadecimal(start), End: hexadecimal(end), Offset: hexadecimal(fields[2])}
		if m.End == 0 {
			continue
		}
		m.Readable = strings.Contains(rights, "r")
		m.Writable = strings.Contains(rights, "w")
		m.Executable = strings.Contains(rights, "x")
		if name := strings.IndexAny(line, "/["); name >= 0 {
			m.Name = strings.TrimSuffix(line[name:], "\n")
		}
		all = append(all, m)
	}
	return all
}

// hexadecimal returns 0 for a text that is no number.
func hexadecimal(digits string) uint64 {
	n, _ := strconv.ParseUint(digits, 16, 64)
	return n
}
