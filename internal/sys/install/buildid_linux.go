package install

import "debug/elf"

// buildIDOf returns the note in which Go's linker has put a hash of a program's or a library's contents.
func buildIDOf(path string) (string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	section := file.Section(".note.go.buildid")
	if section == nil {
		return "", errNoBuildID
	}
	note, err := section.Data()
	return string(note), err
}
