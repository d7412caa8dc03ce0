// Package cache keeps the results of compilations on disk, under the user's cache directory.
// It is only an optimisation: whatever goes wrong with it is a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
)

// A Key names an entry.
type Key string

// NewKey derives a key from everything that the entry depends on.
func NewKey(parts ...string) Key {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash takes every write
	}
	return Key(hex.EncodeToString(hash.Sum(nil)))
}

// The entries are spread over several directories, called shards. Each is kept to its share of the limit,
// so that a write has to list only one of them.
const (
	limit      = 512 << 20
	shards     = 64
	shardLimit = limit / shards
)

func (k Key) path() (string, error) {
	root, err := Dir()
	return filepath.Join(root, "code", fmt.Sprint(crc32.ChecksumIEEE([]byte(k))%shards), string(k)), err
}

// Get returns the entry, if it is there and whole.
func Get(key Key) ([]byte, bool) {
	path, err := key.path()
	if err != nil {
		return nil, false
	}
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	data := entry[sha256.Size:]
	if sum := sha256.Sum256(data); !bytes.Equal(sum[:], entry[:sha256.Size]) {
		return nil, false
	}
	Touch(path)
	return data, true
}

// Put stores an entry. Its file starts with a checksum, by which Get notices damage.
func Put(key Key, data []byte) {
	path, err := key.path()
	if err != nil || len(data) > shardLimit/2 {
		return
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return
	}
	sum := sha256.Sum256(data)
	_ = replace(path, append(sum[:], data...)) // a full disk only costs time later
	if len(data) >= smallEntry || key[0] == '0' {
		Trim(filepath.Dir(path), shardLimit)
	}
}

// Listing a full shard takes far longer than writing an entry below smallEntry bytes. So it is done for only one in
// sixteen of those, by the first digit of the key.
const smallEntry = 64 << 10

// replace gives a file new contents, all at once. It does not wait for the disk, which may take longer than making the
// entry did. After a crash of the machine, the checksum shows what is lost.
func replace(path string, contents []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new")
	if err != nil {
		return err
	}
	_, err = file.Write(contents)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // otherwise Trim will
	}
	return err
}
