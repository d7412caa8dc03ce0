package cache

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func emptyCache(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", root)
	return filepath.Join(root, "clinic")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pathOf(t *testing.T, key Key) string {
	t.Helper()
	path, err := key.path()
	must(t, err)
	return path
}

func TestDamagedEntriesAreMissesAndHeal(t *testing.T) {
	emptyCache(t)
	key, data := NewKey("a"), bytes.Repeat([]byte("code"), 100)
	Put(key, data)
	whole, err := os.ReadFile(pathOf(t, key))
	must(t, err)
	for _, damaged := range [][]byte{nil, whole[:10], whole[:len(whole)-1], append(bytes.Clone(whole), 0), make([]byte, len(whole))} {
		must(t, os.WriteFile(pathOf(t, key), damaged, 0o600))
		if _, found := Get(key); found {
			t.Errorf("an entry of %d damaged bytes was served", len(damaged))
		}
		Put(key, data)
		if got, _ := Get(key); !bytes.Equal(got, data) {
			t.Error("the entry was not replaced")
		}
	}
}

func TestReadersSeeWholeEntriesWhileOthersWrite(t *testing.T) {
	emptyCache(t)
	key := NewKey("shared")
	Put(key, make([]byte, 1<<16))
	var writers sync.WaitGroup
	for writer := range byte(4) {
		writers.Go(func() {
			for range 10 {
				Put(key, bytes.Repeat([]byte{writer}, 1<<16))
				if got, found := Get(key); !found || bytes.Count(got, got[:1]) != 1<<16 {
					t.Error("an entry was missing or mixed")
				}
			}
		})
	}
	writers.Wait()
}

func TestCacheThatCannotBeWrittenOnlyMisses(t *testing.T) {
	dir := emptyCache(t)
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "code"), nil, 0o600)) // which stops root too
	Put(NewKey("a"), []byte("code"))
	if _, found := Get(NewKey("a")); found {
		t.Error("an entry was found")
	}
}

func TestCacheIsPrivate(t *testing.T) {
	dir, key := emptyCache(t), NewKey("a")
	Put(key, []byte("code"))
	for _, path := range []string{dir, pathOf(t, key)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	must(t, os.Chmod(dir, 0o777))
	if _, found := Get(key); found {
		t.Error("an entry was served from a directory that anybody can write")
	}
}

func TestEntriesUsedLeastLatelyGoFirst(t *testing.T) {
	emptyCache(t)
	var keys []Key // of one shard
	for n := 0; len(keys) < 4; n++ {
		if key := NewKey(fmt.Sprint(n)); len(keys) == 0 || filepath.Dir(pathOf(t, key)) == filepath.Dir(pathOf(t, keys[0])) {
			keys = append(keys, key)
		}
	}
	data := make([]byte, shardLimit*3/10)
	for i, key := range keys[:3] {
		Put(key, data)
		must(t, os.Chtimes(pathOf(t, key), time.Time{}, time.Now().Add(time.Duration(i-10)*time.Hour)))
	}
	Get(keys[0])
	Put(keys[3], data)
	for i, want := range []bool{true, false, true, true} {
		if _, found := Get(keys[i]); found != want {
			t.Errorf("entry %d: found is %v", i, found)
		}
	}
}

func TestFullDiskLeavesNoPartOfAnEntry(t *testing.T) {
	dir := emptyCache(t)
	var usual unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: usual.Max})) // a write fails halfway, as on a full disk
	Put(NewKey("a"), make([]byte, 2<<20))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual))
	files, _ := filepath.Glob(filepath.Join(dir, "code", "*", "*"))
	if _, found := Get(NewKey("a")); found || len(files) > 0 {
		t.Errorf("the cache has %q", files)
	}
}
