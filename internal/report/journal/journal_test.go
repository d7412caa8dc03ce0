package journal

import (
	"os"
	"slices"
	"testing"
)

type record struct{ Text string }

func write(t *testing.T, path string, texts ...string) {
	t.Helper()
	w, err := Create[record](path)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	for _, text := range texts {
		if err := w.Append(&record{text}); err != nil {
			t.Fatal(err)
		}
	}
}

func read(path string) (texts []string, err error) {
	err = Read(path, func(r *record) error {
		texts = append(texts, r.Text)
		return nil
	})
	return texts, err
}

func TestJournalsAreListedBySuffixAndAge(t *testing.T) {
	dir := t.TempDir()
	var want []string
	for range 5 {
		stem := NewStem(dir)
		write(t, stem+".a")
		write(t, stem+".b")
		want = append(want, stem+".a")
	}
	if got, err := List(dir, ".a"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
	if pid := Creator(want[0]); pid != os.Getpid() {
		t.Errorf("the creator is %d", pid)
	}
}

func TestJournalMayEndAtAnyByte(t *testing.T) {
	path := NewStem(t.TempDir())
	all := []string{"first", "", "last"}
	write(t, path, all...)
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	var counts []int
	for size := info.Size(); size >= 0; size-- {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		got, err := read(path)
		if err != nil || !slices.Equal(got, all[:len(got)]) {
			t.Fatalf("%d bytes give %q, %v", size, got, err)
		}
		counts = append(counts, len(got))
	}
	if got := slices.Compact(counts); !slices.Equal(got, []int{3, 2, 1, 0}) {
		t.Errorf("as the file shrinks it has %v records", got)
	}
}

func TestDamageIsAnError(t *testing.T) {
	path := NewStem(t.TempDir())
	if err := os.WriteFile(path, []byte("\x03abc"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := read(path); err == nil {
		t.Errorf("got %q", got)
	}
}
