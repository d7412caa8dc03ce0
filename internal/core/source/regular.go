package source

import (
	"fmt"
	"os"
)

// MaxProgramSize bounds the file of a program.
const MaxProgramSize = 64 << 20

// ReadRegular reads a file that the user has named, unless it could block or is longer than a limit.
func ReadRegular(path string, most int64) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > most:
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", path, info.Size(), most)
	}
	return os.ReadFile(path)
}
