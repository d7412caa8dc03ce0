package source

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestReproducersAreNotSearched(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"reproduce_swap.c", "reproduce_swap.cl", "swap.c"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{filepath.Join(dir, "reproduce_swap.cl"), filepath.Join(dir, "swap.c")}
	if got := new(corpus).list(dir); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
