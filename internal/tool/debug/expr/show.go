package expr

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"clinic/internal/compiler/ir"
	"clinic/internal/core/fault"
	"clinic/internal/tool/debug/api"
)

const (
	uninitialised = "<uninitialised>"
	// maxShown is how many scalars of a value are written out, as in GDB.
	maxShown = 200
	// maxText is about the most bytes that are written for one value.
	maxText = 1 << 14
	// minRepeats is the fewest equal elements that are written as one, with "<repeats N times>".
	minRepeats = 10
)

// A View is a value as the user sees it.
type View struct {
	Type, Text string
	// Named counts the members of a struct or the lanes of a vector. Indexed counts the elements of an array, or those
	// that follow a pointer.
	Named, Indexed int
	// Address is where a pointer points, or else where the value is.
	Address uint64
}

// Show describes a value, and fails if not even its first scalar can be read.
func (v Value) Show(scope Scope, format api.Format) (view View, err error) {
	defer fault.Refused(&err)
	p := &printer{Scope: scope, chosen: format}
	view.Type = spell(v.Type)
	if v.block != nil {
		view.Address = v.block.Address + v.offset
	}
	pixels, isImage := pixelsOf(scope, v)
	switch {
	case isImage:
		view.Type = pixels.block.Image.TypeName
		view.Text = pixels.block.Image.String()
		view.Address = pixels.block.Address
		view.Indexed = int(pixels.Type.Count)
		return view, nil
	case v.Type.Kind == ir.PointerData:
		pointer := load(scope, v)[0]
		view.Address = pointer.bits
		if pointer.origin != nil && v.Type.Name == "" {
			view.Type = "__" + pointer.origin.Space.String() + " " + view.Type
		}
		view.Indexed = elementsAhead(v.Type, pointer)
	case v.Type.Kind == ir.ArrayData:
		view.Indexed = int(v.Type.Count)
	case isVector(v.Type):
		view.Named = laneCount(v.Type)
	default:
		view.Named = len(v.Type.Members)
	}
	p.value(v)
	view.Text = p.String()
	if p.undefined == p.shown && p.shown > 0 && !p.cut {
		view.Text = uninitialised
	}
	return view, nil
}

// elementsAhead counts the elements from where a pointer points to the end of its object.
func elementsAhead(t *ir.DataType, pointer scalar) int {
	block := pointer.origin
	if block == nil || pointer.undefined || t.Element == nil || t.Element.Size == 0 {
		return 0
	}
	offset := pointer.bits - block.Address
	if !block.holds(offset, 0) {
		return 0
	}
	return int((uint64(len(block.Bytes)) - offset) / t.Element.Size)
}

// Part returns part i of those that Show counts, with its name and the text that selects it, such as ".x" or "[3]".
func (v Value) Part(scope Scope, i int) (part Value, name, selector string, err error) {
	defer fault.Refused(&err)
	c := &evaluator{Scope: scope}
	switch {
	case isVector(v.Type) && v.Type.Count <= 4:
		name = "xyzw"[i : i+1]
	case isVector(v.Type):
		name = "s" + hexDigits[i:i+1]
	case isRecord(v.Type):
		m := v.Type.Members[i]
		part = Place(v.block, v.offset+m.Offset, cmp.Or(m.Type, Bytes(0)))
		if m.Name == "" {
			return part, "<anonymous>", "", nil
		}
		return part, m.Name, "." + m.Name, nil
	default:
		name = fmt.Sprintf("[%d]", i)
		return c.index(v, number(longType, uint64(i))), name, name, nil
	}
	return c.member(v, name), name, "." + name, nil
}

// A printer writes the text of one value.
type printer struct {
	Scope
	strings.Builder
	chosen    api.Format
	cut       bool // whether it has reached a limit, and left the rest out
	shown     int  // how many scalars it has written
	undefined int  // how many of those were uninitialised
}

func (p *printer) value(v Value) {
	switch t := v.Type; {
	case p.chosen == "s" && isString(t):
		p.WriteString(strconv.Quote(stringOf(p, v)))
	case t.Kind == ir.ArrayData:
		p.array(v)
	case isRecord(t):
		p.list("{}", uint64(len(t.Members)), func(i uint64) uint64 {
			m := t.Members[i]
			if m.Name != "" {
				p.WriteString(m.Name + " = ")
			}
			p.part(Place(v.block, v.offset+m.Offset, cmp.Or(m.Type, Bytes(0))))
			return 1
		})
	case isVector(t):
		lanes := load(p, v)
		p.list("()", t.Count, func(i uint64) uint64 {
			p.scalar(lanes[i], t.Element)
			return 1
		})
	default:
		p.scalar(load(p, v)[0], t)
	}
}

// part writes an element or a member. If that lies outside its object, it says so and goes on, unless it is the first.
func (p *printer) part(v Value) {
	if p.shown > 0 && hasLanes(v.Type) && !v.block.holds(v.offset, v.Type.Size) {
		p.shown++
		p.WriteString("<out of bounds>")
		return
	}
	p.value(v)
}

func (p *printer) array(v Value) {
	element := v.Type.Element
	p.list("{}", v.Type.Count, func(i uint64) uint64 {
		first := Place(v.block, v.offset+i*element.Size, element)
		p.part(first)
		if alike := countAlike(first, v.Type.Count-i); alike >= minRepeats {
			fmt.Fprintf(p, " <repeats %d times>", alike)
			return alike
		}
		return 1
	})
}

// countAlike counts the elements from first on, up to a limit, that have the same bytes, or that all lie past the end
// of their object.
func countAlike(first Value, limit uint64) (count uint64) {
	block := first.block
	size := first.Type.Size
	if int64(first.offset) >= int64(len(block.Bytes)) {
		return limit
	}
	same := func(data []byte, at uint64) bool {
		return data == nil || bytes.Equal(data[first.offset:][:size], data[at:][:size])
	}
	for at := first.offset; count < limit && block.holds(at, size); at += size {
		if !same(block.Bytes, at) || !same(block.Written, at) {
			break
		}
		count++
	}
	return count
}

// list writes count parts between brackets. Each call of parts writes one entry, and returns how many parts that
// covers.
func (p *printer) list(brackets string, count uint64, parts func(first uint64) uint64) {
	p.WriteByte(brackets[0])
	for i := uint64(0); i < count; i += parts(i) {
		if i > 0 {
			p.WriteString(", ")
		}
		p.cut = p.cut || p.shown >= maxShown || p.Len() > maxText
		if p.cut {
			p.WriteString("...")
			break
		}
	}
	p.WriteByte(brackets[1])
}

func (p *printer) scalar(x scalar, t *ir.DataType) {
	p.shown++
	if x.undefined {
		p.undefined++
		p.WriteString(uninitialised)
		return
	}
	p.WriteString(p.format(x, t))
}

func (p *printer) format(x scalar, t *ir.DataType) string {
	if text, applies := formatBits(x.bits, t, p.chosen); applies {
		return text
	}
	switch {
	case t.Kind == ir.PointerData:
		return pointerText(x, t.Element)
	case t.Name == "sampler_t":
		return samplerText(x.bits)
	case t.Kind == ir.FloatData:
		return realText(x.bits, t.Size)
	case t.Enumerators[x.bits] != "":
		return t.Enumerators[x.bits]
	case t.Kind == ir.BoolData && x.bits <= 1:
		return strconv.FormatBool(x.bits == 1)
	case t.Kind == ir.SignedData:
		return strconv.FormatInt(machineType(t).Signed(x.bits), 10)
	}
	return strconv.FormatUint(x.bits, 10)
}

var realWords = strings.NewReplacer("NaN", "nan", "+Inf", "inf", "Inf", "inf")

// realText gives the fewest digits that read back as the same floating-point number of some size.
func realText(bits, size uint64) string {
	x := machineType(scalarType(ir.FloatData, size)).Float(bits)
	format := byte('g')
	if magnitude := math.Abs(x); 1 <= magnitude && magnitude < 1e9 {
		format = 'f'
	}
	return realWords.Replace(strconv.FormatFloat(x, format, -1, max(8*int(size), 32)))
}

// pointerText names what a pointer points to: "&cells[3].mass".
func pointerText(x scalar, to *ir.DataType) string {
	block := x.origin
	switch {
	case x.bits == 0:
		return "NULL"
	case block == nil || block.Name == "":
		return fmt.Sprintf("%#x", x.bits)
	}
	text, rest := block.Path(x.bits-block.Address, to)
	if rest != 0 {
		return fmt.Sprintf("(char *)&%s + %d", text, rest)
	}
	return "&" + text
}

// Path names the part of a block at an offset, as in "cells[3].mass". It descends into arrays and structs until it
// reaches a part of the wanted type. If that is nil, it descends only into arrays. Rest is the number of bytes from the
// start of the named part to the offset.
func (b *Block) Path(offset uint64, wanted *ir.DataType) (text string, rest int64) {
	text = b.Name
	rest = int64(offset)
	for t := b.Type; t != nil; {
		if rest == 0 && wanted != nil && wanted.Size == t.Size && wanted.Kind == t.Kind {
			break
		}
		m := t.MemberAt(uint64(rest))
		switch {
		case t.Kind == ir.ArrayData && t.Element.Size > 0:
			size := int64(t.Element.Size)
			inside := (rest%size + size) % size
			text = fmt.Sprintf("%s[%d]", text, (rest-inside)/size)
			rest = inside
			t = t.Element
		case m != nil && wanted != nil && m.Name != "":
			text += "." + m.Name
			rest -= int64(m.Offset)
			t = m.Type
		default:
			t = nil
		}
	}
	return text, rest
}
