package procmaps

import (
	"fmt"
	"os"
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
		var m Mapping
		var rights, device, inode string
		_, err := fmt.Sscanf(line, "%x-%x %s %x %s %s", &m.Start, &m.End, &rights, &m.Offset, &device, &inode)
		if err != nil {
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
