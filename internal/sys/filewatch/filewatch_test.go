package filewatch

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEveryReadIsNoticed(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := os.WriteFile(path, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	watch := WatchReads([]string{filepath.Join(dir, "missing"), dir})
	defer watch.Stop()
	for range 3 {
		if _, err := os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
		select {
		case <-watch.Events:
		case <-time.After(time.Minute):
			t.Fatal("a read was not noticed")
		}
	}
}
