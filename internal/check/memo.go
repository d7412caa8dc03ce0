package check

import (
	"slices"

	"clinic/internal/core/finding"
)

// A memo remembers results that depend on a key, and on some objects of the launch.
// A result serves a later launch if those objects look the same there.
type memo[Key comparable, Result any] map[Key][]remembered[Result]

type remembered[Result any] struct {
	objects []objectState
	result  Result
}

// maxPerKey bounds the results of one key. A further one replaces the oldest.
const maxPerKey = 32

// An objectState is what a message, a suppression or the filter may depend on in one object.
type objectState struct {
	index        uint32
	size, family uint64
	created      finding.HostCall

	hasView, released, shared      bool
	readOnly, writeOnly, protected bool
}

func stateOf(index uint32, s Subject) objectState {
	state := objectState{index: index, size: s.Size, family: s.Family}
	if view := s.View; view != nil {
		state.created = view.Created
		state.hasView = true
		state.released = view.Allocation == nil
		state.shared = view.Shared
		state.readOnly = view.ReadOnly
		state.writeOnly = view.WriteOnly
		state.protected = view.Protected
	}
	return state
}

// objectsReadBy does some work, and returns the objects that it asked a launch about. No thread may be running.
func objectsReadBy(info *LaunchInfo, work func()) (read []objectState) {
	subjectOf := info.Subject
	defer func() { info.Subject = subjectOf }()
	info.Subject = func(index uint32) Subject {
		subject := subjectOf(index)
		if state := stateOf(index, subject); !slices.Contains(read, state) {
			read = append(read, state)
		}
		return subject
	}
	work()
	return read
}

func (m memo[Key, Result]) find(info *LaunchInfo, key Key) (result Result, found bool) {
	differs := func(o objectState) bool {
		return o.index >= info.Objects() || o != stateOf(o.index, info.Subject(o.index))
	}
	for _, r := range m[key] {
		if !slices.ContainsFunc(r.objects, differs) {
			return r.result, true
		}
	}
	return result, false
}

func (m memo[Key, Result]) add(key Key, objects []objectState, result Result) {
	results := m[key]
	if len(results) == maxPerKey {
		results = slices.Delete(results, 0, 1)
	}
	m[key] = append(results, remembered[Result]{objects, result})
}
