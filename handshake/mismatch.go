package handshake

import (
	"strings"

	"github.com/facet/facet/internal/schema/manifest"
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

// Between lists the differences on one line, joined by "; ", for a reader who may be at either end.
// local and peer name the two ends, such as "client" and "server".
func (e *MismatchError) Between(local, peer string) string {
	items := make([]string, len(e.Differences))
	for i, d := range e.Differences {
		items[i] = d.describe("on the "+local, "on the "+peer)
	}
	return strings.Join(items, "; ")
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
func (d Difference) String() string { return d.describe("here", "at the peer") }

func (d Difference) describe(here, there string) string {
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
		return subject + ": only " + here
	case d.Where == "" && d.Peer == manifest.Present && d.Local == "":
		return subject + ": only " + there
	}
	return subject + ": " + side(d.Local) + " " + here + ", " + side(d.Peer) + " " + there
}

// maxKind is the length of the longest kind that is printed without quotes.
const maxKind = 16

func side(s string) string {
	if s == "" {
		return "nothing"
	}
	return manifest.Quote(s)
}
