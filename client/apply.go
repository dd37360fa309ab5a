package client

import (
	"fmt"
	"slices"

	"github.com/facet/facet/internal/wire"
)

// ApplyFull applies a buffer from GetFull. It reconciles in place: what still exists keeps its
// entity, and what does not is deleted. None of the Apply calls retains buf.
func (c *Client) ApplyFull(buf []byte) error { return c.apply(buf, "a full state", wire.Full) }

// ApplyUpdates applies the next buffer from CollectUpdates.
func (c *Client) ApplyUpdates(buf []byte) error {
	return c.apply(buf, "an update", wire.Update, wire.Restart)
}

// ApplyUnreliable applies a buffer from CollectUnreliable, in whatever order it came. What is stale
// in it is dropped with no error.
func (c *Client) ApplyUnreliable(buf []byte) error { return c.apply(buf, "a datagram", wire.Datagram) }

// Apply applies a buffer of whichever kind it is.
func (c *Client) Apply(buf []byte) error { return c.apply(buf, "") }

func (c *Client) apply(buf []byte, wanted string, kinds ...wire.Kind) error {
	return c.exclusively(func() error {
		c.standIns.buffers++
		err := c.parse(buf)
		switch f := &c.frame; {
		case err != nil:
		case len(kinds) > 0 && !slices.Contains(kinds, f.Kind):
			err = fmt.Errorf("it is not %s", wanted)
		case f.Kind == wire.Datagram:
			c.receiveDatagram(buf)
		default:
			if err = c.checkSequence(); err == nil {
				c.applyFrame()
			}
		}
		if err != nil {
			return fmt.Errorf("%w: %w", ErrBadBuffer, err)
		}
		c.catalog.Freeze()
		c.returnDeleted()
		c.fireEvents()
		c.finishLingering()
		return c.faults.take()
	})
}

// exclusively runs work as the one thing being applied, and then what waited for that to end.
func (c *Client) exclusively(work func() error) error {
	switch {
	case c.applying:
		return ErrInHook
	case c.closed:
		return ErrClosed
	}
	err := c.guarded(work)
	for len(c.hooks.after) > 0 {
		fn := c.hooks.after[0]
		c.hooks.after[0] = nil
		c.hooks.after = c.hooks.after[1:]
		fn()
	}
	return err
}

// guarded leaves the client usable even if a hook panics.
func (c *Client) guarded(work func() error) error {
	c.applying = true
	defer func() {
		c.applying = false
		c.faults = faults{}
		c.frame.Release()
		c.clearEvents()
	}()
	return work()
}

// applyFrame applies a reliable frame in phases, whatever the order of its sections. The numbers are
// those of the files: step 1 has parsed the frame, and step 7 runs its hooks.
func (c *Client) applyFrame() {
	f := &c.frame
	if f.Kind != wire.Update {
		if c.last != 0 && f.Epoch != c.epoch {
			c.reset()
		}
		if c.replicas.count == 0 {
			c.standIns.enabled = c.taps.ReturnDeleted
		}
		c.epoch = f.Epoch
		c.first = f.Seq
		c.acks = acks{}
	}
	c.last = f.Seq
	c.noteTick()

	if f.Kind == wire.Update {
		c.removeValues() // 2
		c.findGoing()    // 3
		c.setLingering()
		c.deleteGoing()
	} else {
		c.reconcile() // 2 and 3
	}
	c.spawnEntities()  // 4
	c.writeValues()    // 5
	c.applyOwnership() // 6
	c.replayEarly()
}

func (c *Client) noteTick() {
	c.taps.Applying = c.frame.Header
	if c.frame.Seq > c.newest {
		c.newest, c.tick = c.frame.Seq, c.frame.Tick
	}
}
