package ir_test

import (
	"testing"

	"clinic/internal/compiler/ir"
)

type placeArgs struct {
	Object ir.ObjectArg
	Offset int64
}

type storedArgs struct {
	placeArgs
	Value uint64
}

var storedTopic = ir.NewTopic[storedArgs]("test-stored")

func TestANoticeMustSuitItsTopic(t *testing.T) {
	for args, suits := range map[string]bool{
		"@none, 4, 1.5:f32": true,
		"@none, 4":          false,
		"@none, 4, 1, 2":    false,
		"0, 4, 1":           false,
		"@none, 4:i32, 1":   false,
	} {
		functions, err := ir.Parse("func k() {\n  object @o local size 4\nb0:\n  notify[test-stored] true, " + args + "\n  return\n}")
		if err != nil {
			t.Fatal(err)
		}
		if !storedTopic.Matches(functions[0].Blocks[0].Values[0]) {
			t.Errorf("%s: the name does not lead to the declared topic", args)
		}
		if err := ir.Verify(functions[0]); (err == nil) != suits {
			t.Errorf("%s: %v", args, err)
		}
	}
}

func TestArgumentsAreReadByName(t *testing.T) {
	want := storedArgs{placeArgs{Object: 3, Offset: -4}, 7}
	if got := *storedTopic.Args([]uint64{3, 1<<64 - 4, 7}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestATopicHasAtMostOneKey(t *testing.T) {
	if _, ok := storedTopic.Key(); ok {
		t.Error("a topic without a KeyArg has a key")
	}
	if position, ok := keyedTopic.Key(); !ok || position != 3 {
		t.Errorf("the key is at %d (%v), want 3", position, ok)
	}
	defer func() {
		if recover() == nil {
			t.Error("a topic with two keys was accepted")
		}
	}()
	ir.NewTopic[struct{ A, B ir.KeyArg }]("test-two-keys")
}

var keyedTopic = ir.NewTopic[struct {
	storedArgs
	Key ir.KeyArg
}]("test-keyed")
