package check

import "sync/atomic"

// A Store holds state that belongs to single checks, so that the framework need not know its types. There is one for
// each kernel (in [Inserted]), one for each launch (in [LaunchInfo]), and one for each thread of a launch (in [Log]).
// A check declares a key for each thing that it keeps:
//
//	var copiesKey = check.NewKey[copies]()
//	...
//	state := copiesKey.In(&log.Store)
type Store struct {
	values [maxKeys]atomic.Value
}

const maxKeys = 16

// keys counts the keys that were declared.
var keys int

// A Key names a value of type T in any Store.
type Key[T any] struct{ index int }

// NewKey is for the declarations of package variables.
func NewKey[T any]() Key[T] {
	if keys == maxKeys {
		panic("the checks declare more keys than maxKeys")
	}
	keys++
	return Key[T]{keys - 1}
}

// In returns the key's value in a store, where it starts as the zero value. Any goroutine may call it.
func (k Key[T]) In(s *Store) *T {
	slot := &s.values[k.index]
	if value := slot.Load(); value != nil {
		return value.(*T)
	}
	slot.CompareAndSwap(nil, new(T))
	return slot.Load().(*T)
}

// A Reusable is a value in the store of a launch whose memory can serve the next launch.
type Reusable interface {
	// Reset empties it for the next launch.
	Reset()
	// IsEmpty reports whether it has recorded nothing since.
	IsEmpty() bool
}

// reset empties the values that are reusable, and drops the others.
func (s *Store) reset() {
	for i := range keys {
		if value, ok := s.values[i].Load().(Reusable); ok {
			value.Reset()
		} else {
			s.values[i] = atomic.Value{}
		}
	}
}

func (s *Store) isEmpty() bool {
	for i := range keys {
		value := s.values[i].Load()
		if reusable, ok := value.(Reusable); value != nil && (!ok || !reusable.IsEmpty()) {
			return false
		}
	}
	return true
}
