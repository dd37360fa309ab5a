package facet

import (
	"fmt"
	"slices"

	"github.com/facet/facet/internal/door"
	"github.com/facet/facet/transport"
)

// Listen lets players join through the listeners, of any transports, which the Net then owns. An
// offline game becomes a host, and keeps its world and its player. It may be called again to add
// more. In a callback that has called Disconnect, it takes effect after that has.
func (n *Net) Listen(listeners ...transport.Listener) error {
	h := &n.host
	switch err := checkListeners(listeners); {
	case err != nil:
		return err
	case n.closing || n.closed:
		return ErrClosed
	case h.room || !n.IsServer() && len(n.loop.deferred) == 0:
		return fmt.Errorf("%w: a client or a room cannot listen", ErrMisuse)
	}
	h.promised = append(h.promised, slices.Clone(listeners))
	n.inTurn(h.listen)
	return nil
}

// listen serves the oldest of the promised listeners.
func (h *host) listen() {
	n, listeners := h.net, h.promised[0]
	if h.promised = slices.Delete(h.promised, 0, 1); !n.IsServer() {
		h.closeListeners(listeners)
		n.report(fmt.Errorf("%w: Listen found the game a client, and closed its listeners", ErrMisuse))
		return
	}
	if h.door == nil {
		h.door = newDoor(func(room string) *gate {
			if room != "" {
				return nil
			}
			return &h.gate
		}, &h.gate.refused, n.reportLater)
	}
	h.openGate()
	h.door.Listen(listeners)
}

func (h *host) closeListeners(listeners []transport.Listener) {
	for _, ln := range listeners {
		h.net.background.Go(func() { _ = ln.Close() }) // nothing is left to do about a failure
	}
}

func (h *host) openGate() {
	h.open = true
	h.gate.locked(func() { h.gate.closed = false })
}

// Drain refuses new players, and closes the Net when the last one elsewhere has left. Suspended
// players may still resume, and redirected ones be told where to go. Run then returns. On a client it does nothing.
func (n *Net) Drain() {
	n.inTurn(func() {
		if n.IsServer() {
			n.host.draining = true
			n.host.gate.locked(func() { n.host.gate.draining = true })
		}
	})
}

// shut closes the gate and the listeners, and sends the players elsewhere away.
func (h *host) shut() {
	if !h.open {
		return
	}
	h.closeGate()
	defer h.closeDoor(h.takeDoor()) // after the goodbyes; OnLeave may have opened another by then
	for _, p := range h.players {
		if !p.local {
			p.dismiss(&Error{Reason: Shutdown})
		}
	}
	h.removeDismissed()
	h.closePartings()
	if h.room {
		h.net.Close() // a room has nobody to play offline
	}
}

func (h *host) closeGate() {
	h.open, h.draining = false, false
	h.gate.locked(func() { h.gate.closed, h.gate.draining = true, false })
	h.lineUp()
	for e := h.nextEntrant(); e != nil; e = h.nextEntrant() {
		h.turnAway(e, &Error{Reason: Shutdown})
	}
}

func (h *host) takeDoor() (d *door.Door) {
	d, h.door = h.door, nil
	return d
}

func (h *host) closeDoor(d *door.Door) {
	if d != nil {
		h.net.background.Go(d.Close)
	}
}

// abandon is shut with no callbacks, for a Net whose game code has failed.
func (h *host) abandon() {
	h.closeGate()
	for _, p := range h.players {
		h.hangUp(p, &Error{Reason: Internal})
	}
	h.closePartings()
	h.closeDoor(h.takeDoor())
	h.closeListeners(slices.Concat(h.promised...))
	h.promised = nil
}
