package handshake

import (
	"strings"

	"github.com/facet/facet/internal/manifest"
)

// MismatchError lists every way in which two schemas differ. When the protocol numbers differ,
// that is all it lists.
type MismatchError struct {
	Differences []Difference
}

// Error gives each difference a line of its own.
func (e *MismatchError) Error() string {
	var b strings.Builder
	b.WriteString(ErrMismatch.Error() + ":")
	for _, d := range e.Differences {
		b.WriteString("\n\t" + d.String())
	}
	return b.String()
}

// Unwrap returns [ErrMismatch].
func (e *MismatchError) Unwrap() error { return ErrMismatch }

// Difference is one thing that two schemas disagree on. Its fields may hold any text that the peer
// chose; [Difference.String] is safe to print.
type Difference struct {
	Kind  string // "protocol", or an entry's, such as "component" (relations and tags too) or "custom id"
	Name  string // the entry's name
	Where string // the path within its description, such as "codec.struct.X"; empty at the top

	Local, Peer string // what each end has there; empty for nothing
}

// String describes the difference, with the peer's text quoted and cut short.
func (d Difference) String() string {
	subject := d.Kind
	if strings.Trim(subject, "abcdefghijklmnopqrstuvwxyz ") != "" || len(subject) > maxKind {
		subject = manifest.Quote(subject)
	}
	if d.Name != "" {
		subject += " " + manifest.Quote(d.Name)
	}
	if d.Where != "" {
		subject += ", at " + d.Where
	}
	switch {
	case d.Where == "" && d.Local == manifest.Present && d.Peer == "":
		return subject + ": only here"
	case d.Where == "" && d.Peer == manifest.Present && d.Local == "":
		return subject + ": only at the peer"
	}
	return subject + ": " + side(d.Local) + " here, " + side(d.Peer) + " at the peer"
}

// maxKind is the length of the longest kind that is printed without quotes.
const maxKind = 16

func side(s string) string {
	if s == "" {
		return "nothing"
	}
	return manifest.Quote(s)
}
