package source

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"clinic/internal/core/cache"
	"clinic/internal/core/finding"
)

// SavedName is the name of every saved copy of a program.
const SavedName = "program.cl"

const savedLimit = 64 << 20

// savedCopies keeps programs whose files were not found. They outlive the run.
type savedCopies struct {
	dir string
	// The findings of a launch ask for one text again and again.
	lastText, lastPath string
}

// path returns the file that holds the text. Its name is always the same, so that a
// suppression can name it, and its directory depends on the text alone.
func (s *savedCopies) path(text string) string {
	if s.lastPath == "" || text != s.lastText {
		s.lastText = text
		s.lastPath = s.saveSomewhere(text)
	}
	return s.lastPath
}

func (s *savedCopies) saveSomewhere(text string) string {
	if path, err := s.save(text); err == nil {
		return path
	}
	if dir, err := os.MkdirTemp("", "clinic-sources-"); err == nil {
		s.dir = dir
		if path, err := s.save(text); err == nil {
			return path
		}
	}
	return finding.ProgramFile
}

func (s *savedCopies) save(text string) (string, error) {
	if s.dir == "" {
		return "", os.ErrNotExist
	}
	sum := sha256.Sum256([]byte(text))
	path := filepath.Join(s.dir, hex.EncodeToString(sum[:6]), SavedName)
	if content, _ := readFile(path); content == text {
		cache.Touch(path)
		return path, nil
	}
	cache.Trim(s.dir, savedLimit)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, []byte(text), 0o600)
}
