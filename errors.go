package facet

import (
	"errors"

	"github.com/facet/facet/internal/session"
)

// The errors that the calls of this package wrap.
var (
	// ErrMisuse is a call that is wrong in itself or in this role. Its text says how.
	ErrMisuse = session.ErrMisuse
	// ErrClosed comes after Close.
	ErrClosed = session.ErrClosed
	// ErrNoLink means that the other end is not there now, or went before it replied.
	ErrNoLink = session.ErrNoLink
	// ErrTooLarge is a message over its limit. Nothing was sent.
	ErrTooLarge = session.ErrTooLarge
	// ErrLimit is a message over its rate, or a queue that is full. Nothing was sent.
	ErrLimit = session.ErrLimit
	// ErrNoReply is a request that timed out.
	ErrNoReply = session.ErrNoReply
	// ErrNotOnPeer is a message or a request that the other end's schema lacks, or a write that the server's
	// does not allow or that would lose fields that only the server has. Nothing was sent.
	ErrNotOnPeer = session.ErrNotOnPeer
)

// Reason is why a join or a request was refused, or a player left. It is an error itself, so that
// errors.Is(err, facet.Full) works.
type Reason uint8

// The reasons. Their numbers are on the wire, and never change.
const (
	Left       = Reason(session.Left)       // the player disconnected
	LinkLost   = Reason(session.LinkLost)   // the link failed or fell silent
	Refused    = Reason(session.Refused)    // by the game, with Refuse
	Kicked     = Reason(session.Kicked)     // by the game, with Player.Kick
	Shutdown   = Reason(session.Shutdown)   // the server or the room closed
	Full       = Reason(session.Full)       // no slot is free
	Busy       = Reason(session.Busy)       // too many are joining at once, or this one too often
	Draining   = Reason(session.Draining)   // the server takes no new players
	NoSuchRoom = Reason(session.NoSuchRoom) // no room has that name
	Mismatch   = Reason(session.Mismatch)   // the protocols or schemas differ, or the client is too old
	BadToken   = Reason(session.BadToken)   // there is no such player to resume
	Replaced   = Reason(session.Replaced)   // another link has resumed this player
	Redirected = Reason(session.Redirected) // sent to another server
	TooSlow    = Reason(session.TooSlow)    // the link could not keep up
	Flooding   = Reason(session.Flooding)   // it sent more than Config.InboundRate
	Malformed  = Reason(session.Malformed)  // it sent bytes that make no sense
	Internal   = Reason(session.Internal)   // the other end's own code failed
	RoomLost   = Reason(session.RoomLost)   // in a cluster, the room's server died or lost its lease
)

// Error returns the reason in a few words.
func (r Reason) Error() string { return session.Reason(r).String() }

// Error is a refusal, or the end of a link or a player.
type Error struct {
	Reason Reason
	// Text says more. If it came from the other end it is untrusted, so show it as plain text.
	Text string
}

// Error returns the reason, and the text in quotes. A printable text that has quotes of its own is
// put in backquotes, so that it needs no escapes.
func (e *Error) Error() string { return session.Reason(e.Reason).With(e.Text).Error() }

// Unwrap returns the Reason.
func (e *Error) Unwrap() error { return e.Reason }

// Refuse returns an error for Config.Accept or a request's handler whose text is sent to the other
// end. The text of any other error stays here.
func Refuse(text string) error { return &Error{Refused, text} }

// forGame turns a side's Error into this package's, and leaves any other error as it is.
func forGame(err error) error {
	if e, ok := errors.AsType[*session.Error](err); ok {
		return errorOf(e)
	}
	return err
}

func errorOf(e *session.Error) *Error { return &Error{Reason(e.Reason), e.Text} }

// fromGame turns an error that wraps one from Refuse into a side's, and leaves any other as it is.
func fromGame(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Reason == Refused {
		return session.Refused.With(e.Text)
	}
	return err
}
