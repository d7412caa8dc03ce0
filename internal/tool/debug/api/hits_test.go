package api_test

import (
	"testing"

	"clinic/internal/tool/debug/api"
)

// FuzzParseHits has seeds with the hits from 1 to 4 that pass, or nothing for an error.
func FuzzParseHits(f *testing.F) {
	seeds := map[string]string{"": "1234", "3": "34", "== 2": "2", ">2": "34", "<= 2": "12", "<2": "1", "<0": "", " % 2 ": "24", "% 0": "", "-1": "", "x": ""}
	for text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := ""
		test, err := api.ParseHits(text)
		for hits := uint64(1); err == nil && hits <= 4; hits++ {
			if next, exists := test.Next(hits - 1); (exists && next == hits) != test.Passes(hits) {
				t.Errorf("%q: the next after %d is %d (%v)", text, hits-1, next, exists)
			}
			if test.Passes(hits) {
				got += string(rune('0' + hits))
			}
		}
		if want, seeded := seeds[text]; seeded && got != want {
			t.Errorf("%q passes %q (%v), want %q", text, got, err, want)
		}
	})
}
