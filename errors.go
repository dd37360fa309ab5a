package facet

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The errors that the calls of this package wrap.
var (
	// ErrMisuse is a call that is wrong in itself or in this role. Its text says how.
	ErrMisuse = errors.New("facet: misuse")
	// ErrClosed comes after Close.
	ErrClosed = errors.New("facet: closed")
	// ErrNoLink means that the other end is not there now, or went before it replied.
	ErrNoLink = errors.New("facet: no link")
	// ErrTooLarge is a message over its limit. Nothing was sent.
	ErrTooLarge = errors.New("facet: message too large")
	// ErrLimit is a message over its rate, or a queue that is full. Nothing was sent.
	ErrLimit = errors.New("facet: over a limit")
	// ErrNoReply is a request that timed out.
	ErrNoReply = errors.New("facet: no reply in time")
)

// Reason is why a join or a request was refused, or a player left. It is an error itself, so that
// errors.Is(err, facet.Full) works.
type Reason uint8

// The reasons. Their numbers are on the wire, and never change.
const (
	Left       Reason = iota + 1 // the player disconnected
	LinkLost                     // the link failed or fell silent
	Refused                      // by the game, with Refuse
	Kicked                       // by the game, with Player.Kick
	Shutdown                     // the server or the room closed
	Full                         // no slot is free
	Busy                         // too many are joining at once, or this one too often
	Draining                     // the server takes no new players
	NoSuchRoom                   // no room has that name
	Mismatch                     // the protocols or schemas differ
	BadToken                     // there is no such player to resume
	Replaced                     // another link has resumed this player
	Redirected                   // sent to another server
	TooSlow                      // the link could not keep up
	Flooding                     // it sent more than Config.InboundRate
	Malformed                    // it sent bytes that make no sense
	Internal                     // the other end's own code failed
	RoomLost                     // in a cluster, the room's server died or lost its lease

	lastReason = RoomLost
)

// Error returns the reason in a few words.
func (r Reason) Error() string {
	words := [...]string{
		"left", "link lost", "refused", "kicked", "shut down", "server full", "server busy", "server draining",
		"no such room", "version mismatch", "nothing to resume", "resumed elsewhere", "redirected", "too slow",
		"flooding", "malformed data", "internal error", "room lost",
	}
	if r < Left || r > lastReason {
		return fmt.Sprintf("reason %d", uint8(r))
	}
	return words[r-1]
}

// Error is a refusal, or the end of a link or a player.
type Error struct {
	Reason Reason
	// Text says more. If it came from the other end it is untrusted, so show it as plain text.
	Text string
}

// Error returns the reason, and the text in quotes. A printable text that has quotes of its own is
// put in backquotes, so that it needs no escapes.
func (e *Error) Error() string {
	if e.Text == "" {
		return e.Reason.Error()
	}
	if strings.Contains(e.Text, `"`) && !strings.ContainsFunc(e.Text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return fmt.Sprintf("%v: %#q", e.Reason, e.Text)
	}
	return fmt.Sprintf("%v: %q", e.Reason, e.Text)
}

// Unwrap returns the Reason.
func (e *Error) Unwrap() error { return e.Reason }

// Refuse returns an error for Config.Accept or a request's handler whose text is sent to the other
// end. The text of any other error stays here.
func Refuse(text string) error { return &Error{Refused, text} }

// publicPart returns what the other end may learn of an error from the game's code.
func publicPart(err error) (public *Error, deliberate bool) {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Reason == Refused {
		return refusal, true
	}
	return &Error{Reason: Internal}, false
}
