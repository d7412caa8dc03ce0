package ir_test

import (
	"strings"
	"testing"

	"clinic/internal/compiler/ir/irtest"
)

func TestDigestsDifferJustIfTheCodeDoes(t *testing.T) {
	const text = `func k() {
  object @out global align 4
  object @table constant size 2 align 1 data 0102
entry:
  id:i64 = globalid[0] at k.cl:1:1 in k
  next:i64 = add id, 4
  low:i1 = ult id, next
  racy:i1 = mayrace[write global size 4 align 4] @out, id, low
  branch racy, yes, no
yes:
  notify[bounds] low, id
  jump no
no:
  return
}`
	original := irtest.Parse(t, text)[0].Digest()
	for _, c := range []struct {
		old, new string
		differs  bool
	}{
		{"k.cl:1:1", "k.cl:2:1", false},
		{"0102", "0103", true},
		{"@out global", "@out local", true},
		{"globalid[0]", "globalid[1]", true},
		{"add id, 4", "add id, 8", true},
		{"add id", "sub id", true},
		{"id, next", "next, id", true},
		{"size 4", "size 8", true},
		{"yes, no", "no, yes", true},
		{"notify[bounds]", "notify[other]", true},
	} {
		changed := irtest.Parse(t, strings.Replace(text, c.old, c.new, 1))[0].Digest()
		if differs := changed != original; differs != c.differs {
			t.Errorf("with %q for %q, differs is %v", c.new, c.old, differs)
		}
	}
}
