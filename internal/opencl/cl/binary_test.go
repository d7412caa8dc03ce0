package cl

import (
	"bytes"
	"encoding/hex"
	"hash/crc32"
	"os"
	"reflect"
	"strings"
	"testing"
)

// Applications have stored bytes like these, so they must load for ever.
const binaryOfFormat1 = "636c696e69635042" + "01000000" + "ec28b204" +
	"0100000000000000" + "73" + "0200000000000000" + "2d77" + "0300000000000000" + "4243c0"

const binaryOfFormat2 = "636c696e69635042" + "02000000" + "427696c5" +
	"0100000000000000" + "73" + "0200000000000000" + "2d77" + "0300000000000000" + "4243c0" + "0100000000000000" + "02"

func TestStoredBinaryLoads(t *testing.T) {
	for stored, want := range map[string]*binary{
		binaryOfFormat1: {kind: Executable, source: "s", options: "-w", bitcode: []byte("BC\xc0"), selfContained: true},
		binaryOfFormat2: {kind: Library, source: "s", options: "-w", bitcode: []byte("BC\xc0")},
	} {
		if got := must(decodeBinary(must(hex.DecodeString(stored)))); !reflect.DeepEqual(got, want) {
			t.Errorf("decoded %+v", got)
		}
		if got := must(decodeBinary(want.encode())); !reflect.DeepEqual(got, want) {
			t.Errorf("stored again, it is %+v", got)
		}
	}
	if got := hex.EncodeToString(must(decodeBinary(must(hex.DecodeString(binaryOfFormat2)))).encode()); got != binaryOfFormat2 {
		t.Errorf("encoded %s", got)
	}
}

func TestEveryBinaryHasFormat2AndKeepsWhatItWasMadeFrom(t *testing.T) {
	r := newRig(t)
	unit := r.context.NewProgram(here, kernels)
	r.ok(unit.Compile("", nil, nil))
	fromSPIRV := must(r.context.NewProgramFromIL(here, idleKernel()))
	r.ok(fromSPIRV.Build("", nil))
	load := func(data []byte) *Program { return must(r.context.NewProgramFromBinary(here, data)) }
	for name, p := range map[string]*Program{
		"built":           r.program(),
		"compiled":        unit,
		"linked":          must(r.context.Link(here, "", []*Program{unit}, func(*Program) func() { return nil })),
		"SPIR-V":          fromSPIRV,
		"AMD IL":          load([]byte("il_cs_2_0\nend\n")),
		"stored format 1": load(must(os.ReadFile("testdata/format1.binary"))),
		"stored format 2": load(must(os.ReadFile("testdata/format2.binary"))),
	} {
		data := p.Binary()
		if format := littleEndian.Uint32(data[len(binaryMagic):]); format != 2 {
			t.Errorf("%s: the format is %d", name, format)
		}
		got := must(decodeBinary(data))
		if !reflect.DeepEqual(got, p.binary) || got.selfContained != (name == "built" || name == "stored format 1") {
			t.Errorf("%s: it comes back changed, or selfContained is wrongly %v", name, got.selfContained)
		}
	}
}

func TestDamagedBinaryIsRefused(t *testing.T) {
	stored := must(hex.DecodeString(binaryOfFormat1))
	for i := range stored {
		if _, err := decodeBinary(stored[:i]); err == nil {
			t.Errorf("the first %d bytes load", i)
		}
		stored[i] ^= 1
		if _, err := decodeBinary(stored); err == nil {
			t.Errorf("it loads with byte %d changed", i)
		}
		stored[i] ^= 1
	}
	stored[len(binaryMagic)] = 9
	if _, err := decodeBinary(stored); err == nil || !strings.Contains(err.Error(), "format 9") {
		t.Errorf("a later format gives %v", err)
	}
}

// The first release made these, the second by linking two units. They must never be made anew.
func TestStoredProgramsRun(t *testing.T) {
	for _, name := range []string{"format1", "format2"} {
		r := newRig(t)
		p := must(r.context.NewProgramFromBinary(here, must(os.ReadFile("testdata/"+name+".binary"))))
		r.ok(p.Build("", nil))
		out := r.buffer(2, 0)
		must(blocking(r.queue).Task(r.kernel(p, "stored", out)))
		if got := r.read(out); !bytes.Equal(got, []byte{7, 8}) {
			t.Errorf("%s leaves %v", name, got)
		}
	}
}

func FuzzBinary(f *testing.F) {
	f.Add(must(hex.DecodeString(binaryOfFormat1)))
	f.Add(must(hex.DecodeString(binaryOfFormat2)))
	f.Add([]byte("il_cs_2_0\nend\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if data = bytes.Clone(data); len(data) >= binaryHeaderSize && bytes.HasPrefix(data, []byte(binaryMagic)) {
			littleEndian.PutUint32(data[binaryHeaderSize-4:], crc32.ChecksumIEEE(data[binaryHeaderSize:])) // to get past that test
		}
		if b, err := decodeBinary(data); err == nil && !bytes.Equal(must(decodeBinary(b.encode())).encode(), b.encode()) {
			t.Errorf("%+v changes when it is stored again", b)
		}
	})
}
