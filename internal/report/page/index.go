package page

import (
	"cmp"
	"maps"
	"slices"

	"clinic/internal/core/finding"
	"clinic/internal/report/text"
)

// maxOpenCards is how many findings the page shows in full. If there are more, each takes one line until it is opened.
const maxOpenCards = 10

// An index arranges the findings of a page.
type index struct {
	// Brief says that there are many. They are then grouped by file, and can be filtered by kind.
	Brief  bool
	Groups []*group
	Kinds  []kindCount
}

// A group is the findings of one file, or all findings if there are few.
type group struct {
	File             string
	Errors, Warnings int
	Cards            []card
}

type kindCount struct {
	Kind  finding.Kind
	Count int
}

// newIndex takes cards whose errors come first.
func newIndex(cards []card, printer text.Printer) index {
	if len(cards) == 0 {
		return index{}
	}
	if len(cards) <= maxOpenCards {
		return index{Groups: []*group{{Cards: cards}}}
	}
	kinds := countKinds(cards)
	for i, c := range cards {
		cards[i].KindIndex = slices.IndexFunc(kinds, func(k kindCount) bool { return k.Kind == c.Kind })
	}
	return index{Brief: true, Groups: groupByFile(cards, printer), Kinds: kinds}
}

// countKinds returns the most frequent kind first.
func countKinds(cards []card) (kinds []kindCount) {
	counts := map[finding.Kind]int{}
	for _, c := range cards {
		counts[c.Kind]++
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		kinds = append(kinds, kindCount{kind, counts[kind]})
	}
	slices.SortStableFunc(kinds, func(a, b kindCount) int { return cmp.Compare(b.Count, a.Count) })
	return kinds
}

// groupByFile returns the file with the most errors first. The findings of a file are in the order of their lines.
func groupByFile(cards []card, printer text.Printer) []*group {
	slices.SortStableFunc(cards, func(a, b card) int { return cmp.Compare(a.Place().Line, b.Place().Line) })
	byFile := map[string]*group{}
	for _, c := range cards {
		place := c.Place()
		file := cmp.Or(printer.Position(finding.Frame{File: cmp.Or(place.File, place.Module)}, 0), "no known file")
		if byFile[file] == nil {
			byFile[file] = &group{File: file}
		}
		g := byFile[file]
		g.Cards = append(g.Cards, c)
		if c.Severity == finding.Error {
			g.Errors++
		} else {
			g.Warnings++
		}
	}
	return slices.SortedFunc(maps.Values(byFile), func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.Errors, a.Errors), cmp.Compare(a.File, b.File))
	})
}
