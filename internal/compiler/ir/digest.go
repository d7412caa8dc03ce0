package ir

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Digest returns a hash of all that a function in object form does. Two functions have the same digest only if they
// have equal objects, and equal values in the same order with the same IDs. Positions in the source and the Detail of
// notices do not count. It takes far less time than printing the function.
func (f *Function) Digest() [sha256.Size]byte {
	d := digester{data: make([]byte, 0, 16*f.valueCount), details: map[any]uint64{}}
	p := newPrinter(Format{})
	p.f = f
	d.data = fmt.Appendf(d.data, "%v %q", f.FiniteMath, p.declarations())
	for _, o := range f.Objects {
		d.data = fmt.Appendf(d.data, "%v %v;", o.Internal, o.PerLaunch)
	}
	for _, b := range f.Blocks {
		d.add(uint64(b.ID), uint64(len(b.Values)), uint64(len(b.Preds)), uint64(len(b.Succs)))
		for _, neighbours := range [][]*Block{b.Preds, b.Succs} {
			for _, neighbour := range neighbours {
				d.add(uint64(neighbour.ID))
			}
		}
		for _, v := range b.Values {
			d.addValue(v)
		}
	}
	return sha256.Sum256(d.data)
}

type digester struct {
	data []byte
	// details numbers the different values of Aux, from 1 on. Only the first use of each is spelled out.
	details map[any]uint64
}

func (d *digester) add(numbers ...uint64) {
	for _, n := range numbers {
		d.data = binary.AppendUvarint(d.data, n)
	}
}

func (d *digester) addValue(v *Value) {
	d.add(uint64(v.ID), uint64(v.Op), uint64(v.Type), v.Int, uint64(len(v.Args)))
	for _, arg := range v.Args {
		if arg.Op == Const {
			d.add(0, uint64(arg.Type), arg.Int)
		} else {
			d.add(1 + uint64(arg.ID))
		}
	}
	d.addAux(v.Aux)
}

func (d *digester) addAux(aux any) {
	if aux == nil {
		d.add(0)
		return
	}
	if notice, isNotice := aux.(Notice); isNotice {
		type plainNotice struct {
			topic, text string
			extent      Extent
		}
		aux = plainNotice{notice.Topic.Name(), notice.Text, notice.Extent}
	}
	number, isKnown := d.details[aux]
	if isKnown {
		d.add(number)
		return
	}
	d.details[aux] = uint64(len(d.details)) + 1
	d.add(d.details[aux])
	d.data = fmt.Appendf(d.data, "%#v", aux)
}
