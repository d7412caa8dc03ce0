package source

import "strings"

// ReadLines returns the lines of a file that a position names, or none if it cannot be read.
func ReadLines(path string) []string {
	content, ok := readFile(path)
	if !ok {
		return nil
	}
	return strings.Split(strings.TrimSuffix(Decode([]byte(content)), "\n"), "\n")
}
