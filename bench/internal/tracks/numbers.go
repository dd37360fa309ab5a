package tracks

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A notation is one way to write numbers. A file keeps to one throughout.
type notation struct {
	pattern *regexp.Regexp
	plain   *strings.Replacer // to the form that strconv reads
}

var (
	decimalPoint = newNotation(".", ",")
	decimalComma = newNotation(",", ".")
)

func newNotation(decimal, thousands string) notation {
	groups := thousands + " '’\u00a0\u202f"
	replacements := []string{decimal, ".", "−", "-"}
	for _, mark := range groups {
		replacements = append(replacements, string(mark), "")
	}
	return notation{
		pattern: regexp.MustCompile(`^[-+−]?(\d*|[1-9]\d{0,2}([` + groups + `]\d{3})+)([` + decimal + `]\d*)?([eE][-+]?\d+)?$`),
		plain:   strings.NewReplacer(replacements...),
	}
}

func (n notation) parse(cell string) (float64, bool) {
	if !n.pattern.MatchString(cell) {
		return 0, false
	}
	value, err := strconv.ParseFloat(n.plain.Replace(cell), 64)
	return value, err == nil
}

// findNotation decides by the numbers that only one notation can read. Without
// any, "1,234" is ambiguous, and so is "1.234" between semicolons, which go with
// decimal commas.
func findNotation(rows []row, separator rune) (notation, error) {
	var pointLine, commaLine int
	var ambiguous error
	for _, r := range rows {
		for column := frameColumn; column < columnCount; column++ {
			cell := r.cells[column]
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			point, comma := decimalPoint.pattern.MatchString(cell), decimalComma.pattern.MatchString(cell)
			switch {
			case point && comma:
				if ambiguous == nil && (separator == ';' || strings.Contains(cell, ",")) {
					ambiguous = r.errorAt(column, "may have a decimal mark or a thousands mark, and no other number "+
						"settles it; save without thousands marks, or with a fourth decimal place")
				}
			case point:
				pointLine = r.line
			case comma:
				commaLine = r.line
			}
			if pointLine > 0 && commaLine > 0 {
				return notation{}, r.errorAt(column, fmt.Sprintf("has another decimal mark than line %d; use one throughout",
					min(pointLine, commaLine)))
			}
		}
	}
	switch {
	case commaLine > 0:
		return decimalComma, nil
	case pointLine > 0:
		return decimalPoint, nil
	}
	return decimalPoint, ambiguous
}
