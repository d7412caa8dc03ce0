package target

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"clinic/internal/tool/debug/api"
)

// ParseItem reads a work-item's global ID: "5", "5 2" or "(5, 2)". Missing coordinates are 0.
func ParseItem(text string) (api.ID, error) {
	var id api.ID
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,()", r) })
	valid := len(words) > 0 && len(words) <= len(id)
	for i := 0; valid && i < len(words); i++ {
		var err error
		id[i], err = strconv.ParseUint(words[i], 10, 64)
		valid = err == nil
	}
	if !valid {
		return id, fmt.Errorf("'%s' is no work-item: give its global ID as X, X Y or X Y Z", strings.TrimSpace(text))
	}
	return id, nil
}

var (
	conditionClause = regexp.MustCompile(`(?:^|\s)if\b`)
	filterClause    = regexp.MustCompile(`(?:^|\s)(workitem|wi|thread|hits)(?:\s|$)`)
)

// ParseFilter splits "SUBJECT [workitem X Y Z] [hits TEST] [if CONDITION]".
func ParseFilter(text string) (subject string, filter api.Filter, err error) {
	if at := conditionClause.FindStringIndex(text); at != nil {
		filter.Condition = strings.TrimSpace(text[at[1]:])
		text = text[:at[0]]
		if filter.Condition == "" {
			return "", filter, errors.New("'if' needs a condition after it")
		}
	}
	clauses := filterClause.FindAllStringSubmatchIndex(text, -1)
	// The value of a clause reaches to the end of the text, so the clauses are cut off from the last to the first.
	for _, at := range slices.Backward(clauses) {
		if before := text[:at[0]]; strings.Count(before, "[") > strings.Count(before, "]") {
			continue // the word is inside an index, so it is the name of a variable
		}
		keyword := text[at[2]:at[3]]
		value := strings.TrimSpace(text[at[3]:])
		text = text[:at[0]]
		if keyword == "hits" {
			filter.Hits = value
			if value == "" {
				return "", filter, errors.New("'hits' needs a test after it, such as == 5")
			}
			continue
		}
		item, err := ParseItem(value)
		if err != nil {
			return "", filter, err
		}
		filter.Item = &item
	}
	return strings.TrimSpace(text), filter, nil
}
