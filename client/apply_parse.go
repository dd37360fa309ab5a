package client

import (
	"errors"
	"fmt"
	"slices"

	"github.com/facet/facet/internal/wire"
)

// parse reads buf into c.frame. If the buffer is bad, the pieces that it introduced are forgotten again.
func (c *Client) parse(buf []byte) error {
	known := len(c.shares.pieces)
	err := c.frame.Parse(buf, c.shapes)
	if err != nil {
		for _, p := range slices.Backward(c.shares.pieces[known:]) {
			p.share.pieces = p.share.pieces[:len(p.share.pieces)-1]
		}
		c.shares.pieces = c.shares.pieces[:known]
	} else if c.peer != nil {
		c.peer.renumber(&c.frame)
	}
	return err
}

// shapeOf is the parser's wire.Shapes. Only the server knows which fields have ceilings, so the
// client learns of a piece when it first meets one.
func (c *Client) shapeOf(subject wire.Subject) (wire.Shape, bool) {
	if c.peer != nil {
		number := c.peer.localNumber(subject.Number)
		if number == 0 {
			return c.peer.unknownShape(subject)
		}
		subject.Number = number
	}
	p := c.shares.find(subject)
	if p == nil {
		if subject.Number >= len(c.shares.all) {
			return wire.Shape{}, false
		}
		sh := c.shares.all[subject.Number]
		selected, err := sh.entry.Codec.Piece(subject)
		if err != nil || len(sh.pieces) == maxPieces {
			return wire.Shape{}, false
		}
		p = c.shares.addPiece(sh, subject, selected)
	}
	return p.share.entry.Shape(p.valueCodec()), true
}

// maxPieces bounds the ways in which servers may cut up one id's value.
const maxPieces = 128

// checkSequence returns an error if the reliable frame in c.frame cannot follow the last one that was applied.
func (c *Client) checkSequence() error {
	switch f := &c.frame; {
	case f.Kind != wire.Update && c.last != 0 && f.Epoch == c.epoch && f.Seq <= c.last:
		return fmt.Errorf("full state %d is no newer than frame %d; a restarted server needs a new Epoch", f.Seq, c.last)
	case f.Kind == wire.Update && c.last == 0:
		return errors.New("an update came before any full state")
	case f.Kind == wire.Update && c.interrupted:
		return errors.New("an update came after AdaptTo, before any full state")
	case f.Kind == wire.Update && f.After != c.last:
		return fmt.Errorf("update %d follows frame %d, but the last one applied is %d", f.Seq, f.After, c.last)
	}
	return nil
}
