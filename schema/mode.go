package schema

import (
	"errors"
	"fmt"

	"github.com/facet/facet/internal/schema/spec"
)

// Mode is how a value's changes travel. As an [Option] it replicates the id in that way on every
// networked entity; a server's Set… call overrides it for one entity, and a Stop… call exempts one.
// The zero Mode is none.
type Mode uint8

const (
	// Reliable sends every change on the stream.
	Reliable Mode = iota + 1
	// Unreliable sends the value in datagrams at every collect, changed or not. It is not for tags.
	Unreliable
	// Once sends the value when a player first sees it, and no changes.
	Once
	// Acked sends changes in datagrams until the player acknowledges them. It is not for tags.
	Acked
)

// String returns the mode's name in lower case.
func (m Mode) String() string {
	if m > Acked {
		return fmt.Sprintf("Mode(%d)", uint8(m))
	}
	return [...]string{"none", "reliable", "unreliable", "once", "acked"}[m]
}

func (m Mode) apply(r *spec.Rule) error {
	switch had := Mode(r.Mode); {
	case m > Acked:
		return fmt.Errorf("%v is not a mode", m)
	case m == 0:
		return nil
	case had != 0 && had != m:
		return fmt.Errorf("it cannot be both %v and %v", had, m)
	}
	r.Mode = uint8(m)
	return nil
}

func checkMode(s spec.Share) error {
	switch m := Mode(s.Mode); {
	case (m == Unreliable || m == Acked) && s.Def.Type.Size() == 0:
		return fmt.Errorf("it has no value for a datagram to carry, so it cannot be %v", m)
	case m == Unreliable && s.AnyDelta():
		return errors.New("an unreliable value has no baseline for Delta or Diff: use Acked")
	}
	return nil
}
