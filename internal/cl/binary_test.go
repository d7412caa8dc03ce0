package cl

import (
	"encoding/hex"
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
		if got := hex.EncodeToString(want.encode()); got != stored {
			t.Errorf("encoded %s", got)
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
