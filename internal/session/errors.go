package session

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/facet/facet/transport"
)

// The errors that package facet exports under the same names, and documents.
var (
	ErrMisuse   = errors.New("facet: misuse")
	ErrClosed   = errors.New("facet: closed")
	ErrNoLink   = errors.New("facet: no link")
	ErrTooLarge = errors.New("facet: message too large")
	ErrLimit    = errors.New("facet: over a limit")
	ErrNoReply  = errors.New("facet: no reply in time")

	ErrNotOnPeer = errors.New("facet: not in both ends' schemas")
)

// Reason is facet.Reason.
type Reason uint8

// The reasons. Their numbers are on the wire, and never change.
const (
	Left Reason = iota + 1
	LinkLost
	Refused
	Kicked
	Shutdown
	Full
	Busy
	Draining
	NoSuchRoom
	Mismatch
	BadToken
	Replaced
	Redirected
	TooSlow
	Flooding
	Malformed
	Internal
	RoomLost

	lastReason = RoomLost
)

// String returns the reason in a few words.
func (r Reason) String() string {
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

// Error is a refusal, or the end of a link or a player. Package facet turns one into its own Error
// before the game sees it, so it must reach that package unwrapped.
type Error struct {
	Reason Reason
	Text   string
}

// Because returns an Error with no text.
func Because(r Reason) *Error { return &Error{Reason: r} }

// With returns an Error with a text.
func (r Reason) With(text string) *Error { return &Error{r, text} }

// Error returns the reason, and the text in quotes. A printable text that has quotes of its own is
// put in backquotes, so that it needs no escapes.
func (e *Error) Error() string {
	if e.Text == "" {
		return e.Reason.String()
	}
	if strings.Contains(e.Text, `"`) && !strings.ContainsFunc(e.Text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return fmt.Sprintf("%v: %#q", e.Reason, e.Text)
	}
	return fmt.Sprintf("%v: %q", e.Reason, e.Text)
}

// PublicPart returns what the other end may learn of an error from the game's code.
func PublicPart(err error) (public *Error, deliberate bool) {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Reason == Refused {
		return refusal, true
	}
	return Because(Internal), false
}

// ReasonOf returns why a link ended, from its carrier's error.
func ReasonOf(err error) *Error {
	if closed, ok := errors.AsType[*transport.CloseError](err); ok {
		switch code := closed.Code; {
		case code == transport.CodeShutdown:
			return Shutdown.With(closed.Reason)
		case code == transport.CodeBusy:
			return Busy.With(closed.Reason)
		case code == transport.CodeProtocol:
			return Malformed.With(closed.Reason)
		case code >= uint32(Left) && code <= uint32(lastReason):
			return Reason(code).With(closed.Reason)
		}
	}
	return LinkLost.With(err.Error())
}

// PanicError describes a recovered panic, with its stack.
func PanicError(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }

// Redirect is facet.Redirect.
type Redirect struct {
	Addr        string
	Fingerprint string
	Room        string
	Hello       []byte
}
