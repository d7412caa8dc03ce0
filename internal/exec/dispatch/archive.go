package dispatch

// Most programs are run again and again, with the same kernels and much the same launches. So what a run has learnt of
// a kernel is kept in the cache on disk: the results of costly proofs and rehearsals, and which variants were compiled.
// The keys hold the kernel's checked IR and the build of clinic, so no entry can be stale.

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"clinic/internal/check"
	"clinic/internal/check/prove"
	"clinic/internal/compiler/engine"
	"clinic/internal/compiler/ir"
	"clinic/internal/core/cache"
	"clinic/internal/sys/install"
)

const (
	// leastArchivedSize, in operations, leaves out the kernels whose proofs take no longer than looking for one.
	leastArchivedSize = 200
	// leastArchivedTime is several times what it takes to write an entry.
	leastArchivedTime = time.Millisecond
	// maxArchivedVariants is how many of the latest compiled variants are remembered.
	maxArchivedVariants = 16
)

// An archive is one kernel's part of the cache. The zero archive keeps nothing.
type archive struct {
	key         cache.Key
	keepsProofs bool
	// compiled has the variants that earlier runs or this one have compiled, the latest first. Their machine code is
	// likely to be in the cache. If it is not, that only costs time.
	compiled []archivedVariant
}

type archivedVariant struct {
	shape launchShape
	facts *prove.Facts
}

// A proof is some facts, and how long it took to find them. That counts as its time even if it comes from the archive,
// so that a later run makes the same choices, and finds their results there too.
type proof struct {
	facts *prove.Facts
	took  time.Duration
}

func openArchive(f *ir.Function, options check.Options) archive {
	build, err := install.BuildID()
	if err != nil {
		return archive{}
	}
	digest := f.Digest()
	a := archive{key: cache.NewKey("kernel", build, string(digest[:]), fmt.Sprintf("%+v", options))}
	a.keepsProofs = f.Size() >= leastArchivedSize
	for data, _ := cache.Get(a.key); len(data) > 0; {
		var v archivedVariant
		v.shape, data = decodeShape(data)
		v.facts, data = prove.DecodeFacts(data)
		a.compiled = append(a.compiled, v)
	}
	return a
}

// keyOfProof returns the key for the proof of a range that contains a launch, or "" if that is not to be kept.
func (a *archive) keyOfProof(launch *engine.Launch, launches *prove.Range) cache.Key {
	if !a.keepsProofs {
		return ""
	}
	var sizes []byte // those of the shadows depend on the settings too
	for i := range launch.Objects {
		sizes = binary.AppendUvarint(sizes, launch.Objects[i].Fields[ir.FieldSize])
	}
	return cache.NewKey("proof", string(a.key), string(launches.Append(nil)), string(sizes))
}

// afterRehearsal returns the key for what a rehearsal has added to the proof with the given key.
func afterRehearsal(key cache.Key) cache.Key {
	if key == "" {
		return ""
	}
	return cache.NewKey("rehearsal", string(key))
}

func findProof(key cache.Key) (p proof, found bool) {
	if key == "" {
		return proof{}, false
	}
	data, found := cache.Get(key)
	if !found {
		return proof{}, false
	}
	p.facts, data = prove.DecodeFacts(data)
	p.took = time.Duration(binary.LittleEndian.Uint64(data))
	return p, true
}

func keepProof(key cache.Key, p proof) {
	if key != "" && p.took >= leastArchivedTime {
		cache.Put(key, binary.LittleEndian.AppendUint64(p.facts.Append(nil), uint64(p.took)))
	}
}

// wasCompiled reports whether exactly this variant has been compiled.
func (a *archive) wasCompiled(shape launchShape, facts *prove.Facts) bool {
	return slices.ContainsFunc(a.compiled, func(v archivedVariant) bool {
		return v.shape == shape && v.facts.Equals(facts)
	})
}

// findCompiled returns the facts of the best compiled variant that covers the given ones, or nil.
func (a *archive) findCompiled(shape launchShape, facts *prove.Facts) (best *prove.Facts) {
	for _, v := range a.compiled {
		if v.shape == shape && v.facts.Covers(facts) && (best == nil || best.Covers(v.facts)) {
			best = v.facts
		}
	}
	return best
}

func (a *archive) noteCompiled(shape launchShape, facts *prove.Facts) {
	if a.key == "" || a.wasCompiled(shape, facts) {
		return
	}
	kept := a.compiled[:min(len(a.compiled), maxArchivedVariants-1)]
	a.compiled = slices.Insert(kept, 0, archivedVariant{shape, facts})
	var data []byte
	for _, v := range a.compiled {
		data = v.facts.Append(v.shape.append(data))
	}
	cache.Put(a.key, data)
}

// An encodedShape is a launchShape with the exported fields that package binary needs.
type encodedShape struct {
	Local        [3]uint64
	MaxGroups    uint64
	SmallBuffers bool
}

func (s launchShape) append(data []byte) []byte {
	data, _ = binary.Append(data, binary.LittleEndian, encodedShape{s.local, s.maxGroups, s.smallBuffers})
	return data
}

func decodeShape(data []byte) (_ launchShape, rest []byte) {
	var s encodedShape
	size, _ := binary.Decode(data, binary.LittleEndian, &s) // the cache has checked that the entry is whole
	return launchShape{s.Local, s.MaxGroups, s.SmallBuffers}, data[size:]
}
