// Package description holds the tree in which types, codecs and schemas describe themselves.
//
// One shape serves them all, so the handshake can carry, compare and print a description whose
// words it does not know.
package description

import (
	"slices"
	"strconv"
	"strings"
)

// Term is a word and its arguments, such as array(3, float32). It is never changed once made.
type Term struct {
	Name string
	Args []Term
}

// New returns the term name(args...).
func New(name string, args ...Term) Term { return Term{Name: name, Args: args} }

// Int returns n in decimal.
func Int(n int) Term { return New(strconv.Itoa(n)) }

// Float returns the shortest decimal, with no exponent, that reads back as x.
func Float(x float64) Term { return New(strconv.FormatFloat(x, 'f', -1, 64)) }

// Equal reports whether t and u are the same tree.
func (t Term) Equal(u Term) bool {
	return t.Name == u.Name && slices.EqualFunc(t.Args, u.Args, Term.Equal)
}

// String returns the term as name(a, b). Names are not escaped.
func (t Term) String() string { return List([]Term{t}) }

// List returns the terms with commas between them.
func List(terms []Term) string {
	var b strings.Builder
	writeList(&b, terms)
	return b.String()
}

func writeList(b *strings.Builder, terms []Term) {
	for i, t := range terms {
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(t.Name)
		if len(t.Args) > 0 {
			b.WriteByte('(')
			writeList(b, t.Args)
			b.WriteByte(')')
		}
	}
}
