package report

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The directory of a run holds these. Only one release ever reads them, so they have no version.
const (
	// baseFile holds the path of the launcher's working directory. It is not a link, because some
	// ICD loaders search the run's directory through links, and would find other drivers there.
	baseFile = "base"
	// A process appends its entries to one file, and holds a lock on it while it lives.
	entriesSuffix = ".entries"
	// Beside it, it overwrites the count of each repeated entry, so that repeats take no space.
	// It removes that file to say that its journal is incomplete, which works on a full disk too.
	countsSuffix = ".counts"
	// Go's runtime writes its last words to a third, after a fault that nothing could catch.
	crashSuffix = ".crash"
	// Whoever creates the file named after a message prints the message.
	claimSuffix = ".claim"

	countSize = 8
)

// A journal is one process's part of a run. Nothing is buffered, so a crash loses nothing.
type journal struct {
	dir, base       string
	entries, counts *os.File
	encoder         *gob.Encoder
	broken          bool
}

// journalPrefix is how the names of a process's files begin.
func journalPrefix(pid int) string { return strconv.Itoa(pid) + "-" }

func openJournal(dir string) (*journal, error) {
	base, err := os.ReadFile(filepath.Join(dir, baseFile))
	if err != nil {
		return nil, err
	}
	j := &journal{dir: dir, base: string(base)}
	if j.counts, err = os.CreateTemp(dir, journalPrefix(os.Getpid())+"*"+countsSuffix); err != nil {
		return nil, err
	}
	if j.entries, err = os.Create(strings.TrimSuffix(j.counts.Name(), countsSuffix) + entriesSuffix); err != nil {
		_ = j.counts.Close()
		return nil, err
	}
	if crash, err := os.Create(strings.TrimSuffix(j.counts.Name(), countsSuffix) + crashSuffix); err == nil {
		_ = debug.SetCrashOutput(crash, debug.CrashOptions{}) // without it the process's own status still tells
		_ = crash.Close()
	}
	// Without the lock the launcher does not wait for this process once the program has ended.
	_ = unix.FcntlFlock(j.entries.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	j.encoder = gob.NewEncoder(j.entries)
	return j, nil
}

func (j *journal) append(e *entry) error { return j.encoder.Encode(e) }

func (j *journal) setCount(index int, count uint64) error {
	_, err := j.counts.WriteAt(binary.LittleEndian.AppendUint64(nil, count), int64(index)*countSize)
	return err
}

func (j *journal) markBroken() {
	j.broken = true
	_ = os.Remove(j.counts.Name()) // it fails only if the run is over
}

func (j *journal) claim(key string) bool {
	sum := sha256.Sum256([]byte(key))
	file, err := os.OpenFile(filepath.Join(j.dir, hex.EncodeToString(sum[:])+claimSuffix), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// passOn gives a run's entries to the run that it is a part of, as when each test of "clinic run -- ctest" has a clinic run of its own.
// A refusal is not passed on, as it would silence the summary of the other tests.
func passOn(outer string, entries []entry) {
	kept := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.Refused })
	if len(kept) == 0 && len(entries) > 0 {
		return
	}
	j, err := openJournal(outer)
	if err != nil {
		return // that run is over
	}
	defer j.counts.Close()
	defer j.entries.Close()
	for i := range kept {
		if j.append(&kept[i]) != nil {
			j.markBroken()
			return
		}
	}
}

// readJournal returns a process's entries. One that was cut short by the death of the process is left out.
func readJournal(path string) []entry {
	counts, err := os.ReadFile(strings.TrimSuffix(path, entriesSuffix) + countsSuffix)
	file, openErr := os.Open(path)
	var entries []entry
	if openErr == nil {
		defer file.Close()
		for decoder := gob.NewDecoder(file); ; {
			var e entry
			if decoder.Decode(&e) != nil {
				break
			}
			if at := len(entries) * countSize; at+countSize <= len(counts) {
				e.Finding.Count = max(e.Finding.Count, binary.LittleEndian.Uint64(counts[at:]))
			}
			entries = append(entries, e)
		}
	}
	entries = resolveInterim(entries)
	if err != nil || openErr != nil {
		entries = append(entries, entry{Failure: "a process could not pass on all its findings: is the temporary directory full?"})
	}
	if crash, _ := os.ReadFile(strings.TrimSuffix(path, entriesSuffix) + crashSuffix); len(crash) > 0 {
		entries = append(entries, entry{Failure: "a process crashed in clinic's code; please report it, with the message that it printed\n" + string(crash)})
	}
	return entries
}

// journalOwner returns the process that keeps a journal, if it is still alive.
func journalOwner(path string) (pid int, alive bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_RDLCK}
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) != nil {
		return 0, false
	}
	return int(lock.Pid), lock.Type != unix.F_UNLCK && lock.Pid > 0
}
