package icd

import (
	"encoding/binary"

	"clinic/internal/opencl/cl"
)

// A query is the four arguments with which every clGet*Info ends.
type query struct {
	name            uint64
	size            uint64
	value, sizeBack cl.Address
}

// A refused query is no mistake: hosts ask in order to find out what there is.
var (
	errUnknownQuery = cl.InvalidValue.Answer("param_name is unknown")
	errShortQuery   = cl.InvalidValue.Answer("param_value_size is too small")
)

// answer encodes a value as C has it: a string with its terminator, a bool as a cl_bool, a handle as a
// pointer, and anything else by its size in Go. A value that is an error is returned as such, and a nil value means
// that the query is unknown.
func (q *query) answer(c *call, value any) error {
	switch v := value.(type) {
	case nil:
		return errUnknownQuery
	case error:
		return v
	case string:
		value = append([]byte(v), 0)
	case handle:
		value = uint64(v)
	case bool:
		value = uint32(0)
		if v {
			value = uint32(1)
		}
	}
	bytes, err := binary.Append(nil, binary.NativeEndian, value)
	if err != nil {
		return err
	}
	if q.value != 0 {
		if q.size < uint64(len(bytes)) {
			return errShortQuery
		}
		store(c, "param_value", q.value, bytes...)
	}
	store(c, "param_value_size_ret", q.sizeBack, uint64(len(bytes)))
	return nil
}

// queries makes an entry of a function that answers queries about a type of object.
func queries[T cl.Object](info func(c *call, o T, name uint64) any) entry {
	return takes(func(c *call, a *struct {
		object handle
		query
	}) error {
		o, err := resolve[T](c, a.object)
		if err != nil {
			return err
		}
		return a.answer(c, info(c, o, a.name))
	})
}
