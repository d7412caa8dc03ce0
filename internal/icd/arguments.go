package icd

// This file reads and writes the arrays, strings and lists that the host passes by pointer.

import (
	"reflect"
	"strings"

	"clinic/internal/opencl/cl"
)

// validPart returns the elements of an array of the host's that lie within its object. Any others are reported.
func validPart[T any](c *call, name string, at cl.Address, length uint64, write bool) []T {
	elements := cl.Array[T](at, length)
	size := uint64(reflect.TypeFor[T]().Size())
	return elements[:c.ValidSize(c.at, name, at, length*size, write)/size]
}

// store writes results through a pointer of the host's, unless that is NULL.
func store[T any](c *call, name string, to cl.Address, values ...T) {
	if to != 0 {
		copy(validPart[T](c, name, to, uint64(len(values)), true), values)
	}
}

// errOverrun refuses a call whose pointer has been reported, as it leads to too little memory.
var errOverrun = cl.InvalidValue.Answer("an array is shorter than the call needs")

// optional returns an array that the call reads, or nil for NULL.
func optional[T any](c *call, name string, at cl.Address, length uint64) ([]T, error) {
	if at == 0 {
		return nil, nil
	}
	elements := validPart[T](c, name, at, length, false)
	if uint64(len(elements)) < length {
		return nil, errOverrun
	}
	return elements, nil
}

// text copies a C string. NULL is empty. Unlike C.GoString it reads in Go, where a fault can be caught.
func (c *call) text(name string, at cl.Address) string {
	if at == 0 {
		return ""
	}
	return strings.TrimSuffix(string(c.HostBytes(c.at, name, at, textLength(at)+1)), "\x00")
}

// textLength returns the length of a C string without its terminator.
func textLength(at cl.Address) (length uint64) {
	for at != 0 && (at + cl.Address(length)).Bytes(1)[0] != 0 {
		length++
	}
	return length
}

// list returns an array that the host passed with its length. Either both are given, or neither.
func list[T any](c *call, invalid cl.Code, name string, length uint64, at cl.Address) ([]T, error) {
	switch {
	case at == 0 && length != 0:
		return nil, invalid.Because("%s is NULL, but its length is given as %d", name, length)
	case at != 0 && length == 0:
		return nil, invalid.Because("%s is not NULL, but its length is given as 0", name).
			Hinting("pass NULL for an empty list")
	}
	return optional[T](c, name, at, length)
}

// properties copies a list of keys and values, with its terminator, and calls check for each pair. A key that occurs
// twice is refused with the code repeated. NULL gives a nil list.
func properties(at cl.Address, repeated cl.Code, check func(key, value uint64) error) (list []uint64, err error) {
	for ; at != 0; at += 2 * 8 {
		key := cl.Array[uint64](at, 1)[0]
		if key == 0 {
			return append(list, 0), nil
		}
		for i := 0; i < len(list); i += 2 {
			if list[i] == key {
				return nil, repeated.Because("the property %#x is given twice", key)
			}
		}
		value := cl.Array[uint64](at, 2)[1]
		if err := check(key, value); err != nil {
			return nil, err
		}
		list = append(list, key, value)
	}
	return nil, nil
}

func unknownProperty(invalid cl.Code, key uint64) error {
	return invalid.Because("the property %#x is not one that this platform knows", key).
		Hinting("the list has pairs of a name and a value, and ends with 0")
}
