package filter

import (
	"fmt"
	"strings"
)

// Trace is a filter's answer about one player, with the answers that it follows from. It holds at
// most 256 nodes. A server's Explain makes traces.
type Trace struct {
	Kind TraceKind
	// Name is that from Named, or the key of an alias or a group.
	Name string
	// Members says who a leaf has, such as "everyone but player 3". It names at most 8 players.
	Members string
	// Has reports whether the player is a member. Bad is set if it is not because this filter or
	// one below is bad, and Err on the one that is the cause.
	Has, Bad bool
	Err      error

	Inputs []Trace
	// Omitted counts the inputs that did not fit.
	Omitted int
}

// TraceKind is the kind of filter that a Trace is about. Later versions may add more.
type TraceKind string

// The kinds of filter. Filter and Exclude appear as KindAllOf, and Extend as KindAnyOf.
const (
	KindPlayers    TraceKind = "players" // a Player, All, Only or Except
	KindSource     TraceKind = "source"
	KindAlias      TraceKind = "alias"
	KindGroup      TraceKind = "group"
	KindFunc       TraceKind = "func"
	KindAllOf      TraceKind = "all of"
	KindAnyOf      TraceKind = "any of"
	KindNot        TraceKind = "not"
	KindOwner      TraceKind = "owner"
	KindOwnerGroup TraceKind = "owner group"
	KindParent     TraceKind = "parent"
	KindNamed      TraceKind = "named"
	KindBad        TraceKind = "bad" // what stands in for a filter that a call refused
)

// String returns one line for each node, with inputs indented below. Names are quoted.
func (t Trace) String() string {
	var b strings.Builder
	t.write(&b, "")
	return strings.TrimSuffix(b.String(), "\n")
}

func (t Trace) write(b *strings.Builder, indent string) {
	answer := "out"
	switch {
	case t.Has:
		answer = "in "
	case t.Bad:
		answer = "bad"
	}
	fmt.Fprintf(b, "%s%s %s", indent, answer, t.Kind)
	if t.Name != "" {
		fmt.Fprintf(b, " %q", t.Name)
	}
	switch {
	case t.Err != nil:
		fmt.Fprintf(b, ": %v", t.Err)
	case t.Members != "":
		fmt.Fprintf(b, ": %s", t.Members)
	}
	b.WriteByte('\n')
	for _, in := range t.Inputs {
		in.write(b, indent+"    ")
	}
	if t.Omitted > 0 {
		fmt.Fprintf(b, "%s    and %d more\n", indent, t.Omitted)
	}
}
