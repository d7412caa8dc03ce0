package openclc

// This file keeps the results of Clang on disk. The key is the source, the arguments and the compiler. Which headers a
// source includes is known only afterwards, so an entry lists them with their hashes, and is used only while those are
// unchanged. It also lists the paths where a new file would be found in place of one of those headers.

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clinic/internal/core/cache"
)

// An entry is a compilation, with what it depended on beyond its key. Failures are kept too, as many programs find out
// what a device can do by building what it cannot.
type entry struct {
	Output Output
	// Files maps each header, and each path that would hide one, to its digest.
	Files map[string]digest
	// Directories is the include path. It matters only if there are Files.
	Directories []string
}

// A digest is the hash of a file's contents, or zeros if it cannot be read.
type digest [sha256.Size]byte

// readDigest hashes a file. It also reports whether a compilation that read the file would give the same result again.
func readDigest(path string) (sum digest, repeatable bool) {
	if isSpecial(path) {
		return digest{}, false
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		return digest{}, true
	}
	return sha256.Sum256(contents), !unrepeatable(string(contents))
}

// isSpecial reports whether a path names a device or a pipe, whose reading may never end.
func isSpecial(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func cacheKey(compiler clang, arguments []string, source string, embedded []Header) cache.Key {
	parts := append([]string{"openclc 3", compiler.identity, source}, arguments...)
	for _, header := range embedded {
		parts = append(parts, header.Source)
	}
	return cache.NewKey(parts...)
}

func lookUp(key cache.Key, directories []string) (Output, bool) {
	data, ok := cache.Get(key)
	var stored entry
	if !ok || gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) != nil {
		return Output{}, false
	}
	if len(stored.Files) > 0 && !slices.Equal(stored.Directories, directories) {
		return Output{}, false
	}
	for path, then := range stored.Files {
		if now, repeatable := readDigest(path); now != then || !repeatable {
			return Output{}, false
		}
	}
	return stored.Output, true
}

// remember stores a compilation, unless a file has changed since it started: Clang may have read the old text.
func remember(key cache.Key, started time.Time, directories, headers []string, output Output) {
	stored := entry{Output: output, Files: map[string]digest{}, Directories: directories}
	for _, path := range candidates(directories, headers) {
		sum, repeatable := readDigest(path)
		if !repeatable {
			return
		}
		if info, err := os.Stat(path); err == nil && info.ModTime().After(started) {
			return
		}
		stored.Files[path] = sum
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(stored) == nil {
		cache.Put(key, data.Bytes())
	}
}

// unrepeatable reports whether the text may depend on more than the files that it includes.
func unrepeatable(text string) bool {
	return slices.ContainsFunc([]string{"__has_include", "__DATE__", "__TIME"}, func(name string) bool {
		return strings.Contains(text, name)
	})
}

// candidates returns the headers, and the other paths at which a search for them could have ended.
func candidates(directories, headers []string) []string {
	searched := slices.Clone(directories)
	for _, header := range headers {
		searched = append(searched, filepath.Dir(header))
	}
	slices.Sort(searched)
	searched = slices.Compact(searched)
	paths := slices.Clone(headers)
	for _, header := range headers {
		for _, found := range searched {
			if name, ok := strings.CutPrefix(header, found+"/"); ok {
				for _, directory := range searched {
					paths = append(paths, directory+"/"+name)
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
