// Package report prints a suite's results.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// A Report gathers a suite's results: figures for programs, and text for people.
type Report struct {
	Notes io.Writer // for what is not a result

	figures []figure
	text    strings.Builder
}

type figure struct {
	Name  string  `json:"figure"`
	Value float64 `json:"value"`
}

// Figure adds a figure, and no text.
func (r *Report) Figure(name string, value float64) {
	r.figures = append(r.figures, figure{name, value})
}

// Value adds a figure, and a line that gives it.
func (r *Report) Value(name string, value float64) {
	r.Figure(name, value)
	r.Line("%s\t%.2f", name, value)
}

// Target is Value for a figure that should be at most limit.
func (r *Report) Target(name string, value, limit float64) {
	r.Figure(name, value)
	r.Line("%s\t%s", name, AtMost("%.2f", value, limit))
}

// Line adds a line of text, in which tabs separate a table's cells.
func (r *Report) Line(format string, args ...any) {
	fmt.Fprintf(&r.text, format+"\n", args...)
}

// Note tells the user at once of something that is not a result.
func (r *Report) Note(format string, args ...any) {
	_, _ = fmt.Fprintf(r.Notes, format+"\n", args...)
}

// Write writes the text, or with asJSON one {"figure": NAME, "value": NUMBER} a line.
func (r *Report) Write(w io.Writer, asJSON bool) error {
	if asJSON {
		return r.writeJSON(w)
	}
	return r.writeText(w)
}

func (r *Report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, f := range r.figures {
		if err := encoder.Encode(f); err != nil {
			return fmt.Errorf("figure %s: %w", f.Name, err)
		}
	}
	return nil
}

// writeText writes the suite's text, or its figures if it gave none.
func (r *Report) writeText(w io.Writer) error {
	if r.text.Len() == 0 {
		for _, f := range r.figures {
			r.Line("%s\t%.6g", f.Name, f.Value)
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, r.text.String()); err != nil {
		return err
	}
	return table.Flush()
}

// AtMost formats a value beside its upper limit, and marks a miss.
func AtMost(format string, value, target float64) string {
	return fmt.Sprintf(format+" (≤%g)%s", value, target, miss(value > target))
}

// AtLeast is AtMost for a lower limit.
func AtLeast(format string, value, target float64) string {
	return fmt.Sprintf(format+" (≥%g)%s", value, target, miss(value < target))
}

func miss(missed bool) string {
	if missed {
		return " !"
	}
	return ""
}
