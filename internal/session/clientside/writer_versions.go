package clientside

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/facet/facet/client"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/schema/writable"
	"github.com/facet/facet/internal/session"
)

var errClosed = errors.New("the server lets no client write it")

// adapt gives each watched component the server's number and units. It runs between two links.
func (w *writer) adapt() error {
	w.restart()
	clear(w.byNumber)
	for _, c := range w.watched {
		var err error
		if c.Component, err = c.own.AdaptTo(w.inside.Adapter); err != nil {
			return err
		}
		if len(c.Units) > 0 {
			w.byNumber[uint64(c.Entry.Number)] = c
		}
	}
	return nil
}

// received returns e's value in the server's bytes, if those may hold more than the client's type does.
func (w *writer) received(c *watched, e store.Entity) codec.Encoded {
	if c.Component == c.own || len(c.Units) == 0 {
		return nil
	}
	return w.inside.Received(e, c.Entry.Def)
}

// encodeWrite appends a unit as the game has left it. A change to one that only the client's schema makes writable
// is an error, since no verdict would ever put it right.
func encodeWrite(dst []byte, unit *writable.Unit, u *unitState, v reflect.Value) ([]byte, error) {
	out, err := unit.AppendOver(dst, unit.Base(u.local), v)
	if err == nil && unit.Writers == spec.NoWriters && !bytes.Equal(out[len(dst):], u.local) {
		return dst, errClosed
	}
	return out, err
}

// rebased returns a changed unit with the server's newest word on the fields that the client lacks. It appends
// to dst, and falls back on encoded, which has them as they were when the game last wrote.
func (w *writer) rebased(dst []byte, unit *writable.Unit, u *unitState, v reflect.Value, encoded []byte) []byte {
	if w.inside.Adapter != nil {
		if out, err := unit.AppendOver(dst, unit.Base(u.server), v); err == nil {
			return out
		}
	}
	return append(dst, encoded...)
}

// undoneBecause puts the error of a write's codec in package facet's terms.
func (w *writer) undoneBecause(err error) error {
	switch {
	case errors.Is(err, codec.ErrUnknownFields), errors.Is(err, errClosed):
		return fmt.Errorf("%w: %w", session.ErrNotOnPeer, err)
	case w.inside.Adapter != nil:
		return fmt.Errorf("%w: %w", client.ErrBadValue, err)
	}
	return err
}
