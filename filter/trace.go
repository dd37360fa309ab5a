package filter

import (
	"fmt"
	"strings"
)

// Trace is a filter's answer about one player, with the answers that it follows from. It holds at
// most 256 nodes. A server's Explain and Filters make traces.
type Trace struct {
	// ID is the same wherever one node appears, until the next collect. It may be 0 for a leaf.
	ID uint32
	// Kind is one of: players, source, alias, func, group, all of, any of, not, owner, owner group,
	// parent, named, bad.
	Kind string
	// Name is that from Named, or the key of an alias or a group.
	Name string
	// Members says who a leaf has, such as "everyone but player 3". It names at most 8 players.
	Members string
	// Relative is set if the answer depends on the entity.
	Relative bool
	// Has reports whether the player is a member. Bad is set if it is not because this filter or
	// one below is bad, and Err on the one that is the cause.
	Has, Bad bool
	Err      error

	Inputs []Trace
	// Omitted counts the inputs that did not fit.
	Omitted int
}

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
