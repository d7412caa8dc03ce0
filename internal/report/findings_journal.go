package report

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"clinic/internal/report/journal"
)

// These are the files of a run's directory through which its processes report.
const (
	// baseFile holds the path of the launcher's working directory. It is not a link, because some
	// ICD loaders search the run's directory through links, and would find other drivers there.
	baseFile = "base"
	// Each process has a journal of its entries.
	entriesSuffix = ".entries"
	// Beside its journal, a process has a table with the count of each entry. It removes the table to say that
	// its journal is incomplete, because that works on a full disk too.
	countsSuffix = ".counts"
	// In a third file, Go's runtime leaves its message after a crash that nothing could catch.
	crashSuffix = ".crash"
	// Of the processes that have the same message to print, the one that creates the file named after it prints it.
	claimSuffix = ".claim"
)

// A findingsJournal is the files through which one process reports to the launcher.
type findingsJournal struct {
	dir     string // of the run
	base    string // the launcher's working directory
	entries *journal.Writer[entry]
	counts  *journal.Counts
	broken  bool // something could not be written
}

func createFindingsJournal(dir string) (*findingsJournal, error) {
	base, err := os.ReadFile(filepath.Join(dir, baseFile))
	if err != nil {
		return nil, err
	}
	stem := journal.NewStem(dir)
	// The counts come first, as the launcher takes a journal without them to be incomplete.
	counts, err := journal.CreateCounts(stem + countsSuffix)
	if err != nil {
		return nil, err
	}
	entries, err := journal.Create[entry](stem + entriesSuffix)
	if err != nil {
		_ = counts.Close()
		return nil, err
	}
	if crash, err := os.Create(stem + crashSuffix); err == nil {
		_ = debug.SetCrashOutput(crash, debug.CrashOptions{}) // without it, the process's own status shows the crash
		_ = crash.Close()
	}
	return &findingsJournal{dir: dir, base: string(base), entries: entries, counts: counts}, nil
}

func (j *findingsJournal) markBroken() {
	j.broken = true
	_ = os.Remove(j.counts.Name()) // it fails only if the run is over
}

// claim reports whether this is the first process of the run to ask about the key.
func (j *findingsJournal) claim(key string) bool {
	path := filepath.Join(j.dir, digestOf(key)+claimSuffix)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// reserve implements suppress.Filter.Reserve. A slot is a hard link to an empty file of its holder's. If the run's
// directory cannot be written, each process counts for itself.
func (j *findingsJournal) reserve(slot, holder string) bool {
	path := filepath.Join(j.dir, digestOf(slot)+claimSuffix)
	own := filepath.Join(j.dir, digestOf(slot+holder)+claimSuffix)
	if err := os.WriteFile(own, nil, 0o600); err != nil || !errors.Is(os.Link(own, path), fs.ErrExist) {
		return true
	}
	held, heldErr := os.Stat(path)
	wanted, wantedErr := os.Stat(own)
	return heldErr != nil || wantedErr != nil || os.SameFile(held, wanted)
}

func digestOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

// passToOuterRun gives a run's entries to the run that it is a part of, as when each test of "clinic run -- ctest"
// has a clinic run of its own. A refusal is not passed on, as it would silence the summary of the other tests.
func passToOuterRun(outerDir string, entries []entry) {
	// Further tests are in their findings by now.
	kept := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Refused || e.MetAgain != nil })
	if len(kept) == 0 && len(entries) > 0 {
		return
	}
	j, err := createFindingsJournal(outerDir)
	if err != nil {
		return // that run is over
	}
	defer j.counts.Close()
	defer j.entries.Close()
	for i := range kept {
		if j.entries.Append(&kept[i]) != nil {
			j.markBroken()
			return
		}
	}
}

// readFindingsJournal returns a process's entries with their latest counts. It adds a failure if some were lost,
// and another if the process crashed in Go.
func readFindingsJournal(path string) []entry {
	const (
		incomplete = "a process could not pass on all its findings: is the temporary directory full?"
		crashed    = "a process crashed in clinic's code; please report it, with the message that it printed\n"
	)
	stem := strings.TrimSuffix(path, entriesSuffix)
	counts, countsErr := os.ReadFile(stem + countsSuffix)
	var entries []entry
	entriesErr := journal.Read(path, func(e *entry) error {
		e.Finding.Count = max(e.Finding.Count, journal.Table(counts).At(len(entries)))
		entries = append(entries, *e)
		return nil
	})
	entries = resolve(entries)
	if countsErr != nil || entriesErr != nil {
		entries = append(entries, entry{Failure: incomplete})
	}
	if message, _ := os.ReadFile(stem + crashSuffix); len(message) > 0 {
		entries = append(entries, entry{Failure: crashed + string(message)})
	}
	return entries
}
