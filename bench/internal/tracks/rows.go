package tracks

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	playerColumn = iota
	frameColumn
	xColumn
	yColumn
	columnCount
)

var columnNames = [columnCount]string{"player", "frame", "x", "y"}

// summaries label rows of sums, which would otherwise pass for a position.
var summaries = []string{"total", "totals", "subtotal", "grand total", "sum", "average", "mean"}

const (
	separators = ",;\t|"
	// maxTitleLines bounds the search for the header.
	maxTitleLines = 1000
)

// A row holds the trimmed cells that matter from one line of the file.
type row struct {
	line  int
	cells [columnCount]string
}

func (r row) errorAt(column int, problem string) error {
	return fmt.Errorf("line %d: %s %q %s", r.line, columnNames[column], r.cells[column], problem)
}

type header struct {
	line, offset int // where it starts, from line 1 and byte 0
	separator    rune
	names        []string // trimmed, in lower case
}

// readRows returns the rows that hold a position, and the file's separator.
func readRows(text string) ([]row, rune, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	head, err := findHeader(text)
	if err != nil {
		return nil, 0, err
	}
	var places [columnCount]int
	for column, name := range columnNames {
		places[column] = slices.Index(head.names, name)
		if slices.Contains(head.names[places[column]+1:], name) {
			return nil, 0, fmt.Errorf("line %d: two columns are named %q; rename one", head.line, name)
		}
	}

	// Blank lines stand in for the title, so that the reader counts lines as the file does.
	reader := newReader(strings.Repeat("\n", head.line-1)+text[head.offset:], head.separator)
	var rows []row
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, 0, err
		}
		var r row
		r.line, _ = reader.FieldPos(0)
		for column, place := range places {
			if place < len(record) {
				r.cells[column] = strings.TrimSpace(record[place])
			}
		}
		switch {
		case blank(record), slices.EqualFunc(r.cells[:], columnNames[:], strings.EqualFold):
			// Files that were joined repeat the header.
		case len(record) > len(head.names) && !blank(record[len(head.names):]):
			return nil, 0, fmt.Errorf("line %d: %d cells under a header of %d; quote any value that holds %q",
				r.line, len(record), len(head.names), head.separator)
		case slices.Contains(summaries, strings.ToLower(r.cells[playerColumn])):
			return nil, 0, r.errorAt(playerColumn, "looks like a spreadsheet's summary; delete the row, or rename the player")
		case r.cells[playerColumn] == "" || r.cells[frameColumn] == "":
			return nil, 0, fmt.Errorf("line %d: a row needs a player and a frame, separated by %q", r.line, head.separator)
		case len(record) <= min(places[xColumn], places[yColumn]):
			return nil, 0, fmt.Errorf("line %d: the row ends before its x and y; is the file cut short?", r.line)
		case !missing(r.cells[xColumn]) || !missing(r.cells[yColumn]):
			rows = append(rows, r)
		}
	}
	if len(rows) == 0 {
		return nil, 0, fmt.Errorf("line %d: no row below this header has a position", head.line)
	}
	return rows, head.separator, nil
}

// findHeader returns the first line that names every column, under any separator.
func findHeader(text string) (header, error) {
	closest := 0
	lacks := columnNames[:]
	var head header
	for line := range strings.Lines(text) {
		head.line++
		if head.line > maxTitleLines {
			break
		}
		for _, head.separator = range separators {
			names, err := newReader(strings.ToLower(line), head.separator).Read()
			if err != nil {
				continue
			}
			for i, name := range names {
				names[i] = strings.TrimSpace(name)
			}
			absent := slices.DeleteFunc(slices.Clone(columnNames[:]), func(name string) bool { return slices.Contains(names, name) })
			if len(absent) == 0 {
				head.names = names
				return head, nil
			}
			if len(absent) < len(lacks) {
				closest = head.line
				lacks = absent
			}
		}
		head.offset += len(line)
	}
	if closest > 0 {
		return head, fmt.Errorf("line %d: the header has no column named %s", closest, strings.Join(lacks, " or "))
	}
	return head, fmt.Errorf("no header names the columns player, frame, x and y in the first %d lines; "+
		"save the file as CSV in UTF-8, separated by commas, semicolons, tabs or bars", maxTitleLines)
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // or it would swallow empty cells
	return reader
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
