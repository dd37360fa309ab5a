package cluster

import (
	"errors"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster/internal/directory"
)

// An answer is what a server replies to any call: a room, an error, or both.
type answer struct {
	Room  directory.Room `json:"room"`
	Fault string         `json:"fault,omitempty"` // a key of faults, "refused" or "other"
	Text  string         `json:"text,omitempty"`
}

var (
	errNoSeat = errors.New("cluster: the room has no seat, or has changed")
	errBusy   = errors.New("cluster: the server is closing, or answering too many calls")
)

// faults are the errors that keep their identity across a call.
var faults = map[string]error{
	"taken": ErrTaken, "noRoom": ErrNoRoom, "noServer": ErrNoServer, "unavailable": ErrUnavailable, "noSeat": errNoSeat, "busy": errBusy,
}

// An openError wraps an error from ServerConfig.Open. The game's error says nothing about the cell and is
// not meant for a player, so only its text is sent to the caller.
type openError struct{ error }

func (e openError) Unwrap() error { return e.error }

func newAnswer(room directory.Room, err error) answer {
	if err == nil {
		return answer{Room: room}
	}
	if errors.As(err, new(openError)) {
		return answer{Fault: "other", Text: err.Error()}
	}
	if refusal, ok := errors.AsType[*facet.Error](err); ok && refusal.Reason == facet.Refused {
		return answer{Fault: "refused", Text: refusal.Text}
	}
	a := answer{Room: room, Fault: "other", Text: err.Error()}
	for name, known := range faults {
		if errors.Is(err, known) {
			a.Fault = name
		}
	}
	return a
}

func (a answer) err() error {
	switch a.Fault {
	case "":
		return nil
	case "refused":
		return facet.Refuse(a.Text)
	}
	return remoteError{a.Text, faults[a.Fault]}
}

type remoteError struct {
	text string
	kind error
}

func (e remoteError) Error() string { return e.text }
func (e remoteError) Unwrap() error { return e.kind }
