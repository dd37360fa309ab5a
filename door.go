package facet

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/facet/facet/internal/door"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// doorCounts is the refusals that happen away from the Net's goroutine.
type doorCounts struct{ joins, tokens, malformed atomic.Uint64 }

func (c *doorCounts) refuse(conn transport.Conn, why *Error) {
	c.joins.Add(1)
	switch why.Reason {
	case Malformed:
		c.malformed.Add(1)
	case BadToken:
		c.tokens.Add(1)
	}
	closeWith(conn, envelope.Goodbye{Reason: uint8(why.Reason), Text: why.Text})
}

// closeWith sends a reason in full, ahead of the close, whose own text a carrier may cut or lose.
func closeWith(conn transport.Conn, bye envelope.Goodbye) {
	_ = conn.Send(bye.Append(nil)) // it may have ended already
	_ = conn.Close(uint32(bye.Reason), bye.Text)
}

// newDoor returns a door that hands each client to the gate of the room that it names.
func newDoor(find func(room string) *gate, counts *doorCounts, report func(error)) *door.Door {
	return door.New(door.Keeper{
		Report:    report,
		Busy:      func(conn transport.Conn) { counts.refuse(conn, &Error{Reason: Busy}) },
		Closing:   func(conn transport.Conn) { counts.refuse(conn, &Error{Reason: Shutdown}) },
		Malformed: func(conn transport.Conn, text string) { counts.refuse(conn, &Error{Malformed, text}) },
		Admit: func(ctx context.Context, a door.Arrival) {
			if a.Hello.Protocol != wire.Protocol {
				text := fmt.Sprintf("the server speaks protocol %d, and the client %d", wire.Protocol, a.Hello.Protocol)
				counts.refuse(a.Conn, &Error{Mismatch, text})
			} else if room := find(a.Hello.Room); room == nil {
				counts.refuse(a.Conn, &Error{Reason: NoSuchRoom})
			} else if why := room.admit(ctx, a.Conn, a.Hello); why != nil {
				room.refused.refuse(a.Conn, why)
			}
		},
	})
}

func checkListeners(listeners []transport.Listener) error {
	if len(listeners) == 0 || slices.Contains(listeners, nil) {
		return fmt.Errorf("%w: no listener, or a nil one", ErrMisuse)
	}
	return nil
}
