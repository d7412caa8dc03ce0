package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clinic/internal/core/finding"
)

// fingerprintName has the version of the fingerprints. It must change if what goes into them does.
const fingerprintName = "clinicFinding/v1"

// fingerprints returns for each finding a text by which a service can follow it from one commit to the next.
//
// It is a hash of what the finding is about and of the text of its line. So it survives edits of other lines, a new
// indentation, another checkout and a new wording of the message. Findings with the same hash, as on equal lines, are
// numbered in the order of the source.
func fingerprints(findings []finding.Finding) []string {
	order := make([]int, len(findings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := findings[i].Place(), findings[j].Place()
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Offset, b.Offset))
	})
	result := make([]string, len(findings))
	seen := map[string]int{}
	for _, i := range order {
		hash := hashOf(&findings[i])
		seen[hash]++
		result[i] = fmt.Sprintf("%s:%d", hash, seen[hash])
	}
	return result
}

func hashOf(f *finding.Finding) string {
	place := f.Place()
	var object string
	if f.Object != nil {
		object = f.Object.Name
	}
	parts := []string{
		string(f.Kind), string(f.Severity), f.Call, f.Status, f.Kernel, object, place.Function,
		filepath.Base(cmp.Or(place.File, place.Module)), strings.Join(strings.Fields(place.Source), ""),
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}
