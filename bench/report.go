package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// A report gathers a suite's results: figures for programs, and text for people.
type report struct {
	figures []figure
	text    strings.Builder
	notes   io.Writer
}

type figure struct {
	Name  string  `json:"figure"`
	Value float64 `json:"value"`
}

func (r *report) figure(name string, value float64) {
	r.figures = append(r.figures, figure{name, value})
}

// value adds a figure, and a line that gives it.
func (r *report) value(name string, value float64) {
	r.figure(name, value)
	r.line("%s\t%.2f", name, value)
}

// target is value for a figure that should be at most limit.
func (r *report) target(name string, value, limit float64) {
	r.figure(name, value)
	r.line("%s\t%s", name, atMost("%.2f", value, limit))
}

// line adds a line of text, in which tabs separate a table's cells.
func (r *report) line(format string, args ...any) {
	fmt.Fprintf(&r.text, format+"\n", args...)
}

// note tells the user at once of something that is not a result.
func (r *report) note(format string, args ...any) {
	_, _ = fmt.Fprintf(r.notes, format+"\n", args...)
}

func (r *report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, f := range r.figures {
		if err := encoder.Encode(f); err != nil {
			return fmt.Errorf("figure %s: %w", f.Name, err)
		}
	}
	return nil
}

// writeText writes the suite's text, or its figures if it gave none.
func (r *report) writeText(w io.Writer) error {
	if r.text.Len() == 0 {
		for _, f := range r.figures {
			r.line("%s\t%.6g", f.Name, f.Value)
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, r.text.String()); err != nil {
		return err
	}
	return table.Flush()
}
