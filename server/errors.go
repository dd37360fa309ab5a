package server

import (
	"errors"
	"fmt"

	"github.com/facet/facet/internal/core/store"
)

// The errors that the server's calls wrap. A bad filter wraps filter.ErrBad, an unknown player
// filter.ErrUnknownPlayer, and an id that the schema lacks schema.ErrNotShared.
var (
	ErrClosed     = errors.New("the server is closed")
	ErrNotAlive   = errors.New("entity is not alive")
	ErrWrongKind  = errors.New("wrong kind of id")
	ErrNoMode     = errors.New("not replicated, so there is no mode to keep")
	ErrOutOfRange = errors.New("out of range")
	ErrIDTaken    = errors.New("id already given")
	ErrBadBuffer  = errors.New("bad buffer from a client")
)

// The faults that reach Config.OnError.
var (
	// ErrBadValue means that a value's codec failed. Its viewers keep what they had.
	ErrBadValue = errors.New("value not sent")
	// ErrTooLarge means that an unreliable or acked value travels on the stream instead.
	ErrTooLarge = errors.New("value too large for a datagram")
	// ErrNestedCollect means that a collect was started inside another, and yielded nothing.
	ErrNestedCollect = errors.New("collect inside a collect")
	// ErrUnmarkedWrite comes from Config.Audit: a value changed behind the world's back.
	ErrUnmarkedWrite = errors.New("value changed without Set or Mut")
)

// about names the entity and id that err concerns.
func about(e store.Entity, id store.Key, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("entity %v, %v: %w", e, id, err)
}

// aboutEntity names the entity that err concerns.
func aboutEntity(e store.Entity, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("entity %v: %w", e, err)
}

// usable returns why e cannot be marked, or nil.
func (s *Server) usable(e store.Entity) error { return whyUnusable(s.world, s.closed, e) }

func whyUnusable(w *store.World, closed bool, e store.Entity) error {
	switch {
	case closed:
		return ErrClosed
	case !w.Alive(e):
		return ErrNotAlive
	}
	return nil
}
