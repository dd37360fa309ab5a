package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/nats-io/nats.go"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster/internal/directory"
)

// An answer is a server's to any call: a room, an error, or both.
type answer struct {
	Room  directory.Room `json:"room"`
	Fault string         `json:"fault,omitempty"` // a key of faults, "refused" or "other"
	Text  string         `json:"text,omitempty"`
}

var (
	errNoSeat = errors.New("cluster: the room has no seat, or has changed")
	errBusy   = errors.New("cluster: the server is answering too many calls")
)

// faults are the errors that keep their identity across a call.
var faults = map[string]error{
	"taken": ErrTaken, "noRoom": ErrNoRoom, "noServer": ErrNoServer, "unavailable": ErrUnavailable, "noSeat": errNoSeat, "busy": errBusy,
}

func newAnswer(room directory.Room, err error) answer {
	if err == nil {
		return answer{Room: room}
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

// call asks a server. An error that wraps ErrUnavailable leaves open whether it was done, unless it
// also wraps nats.ErrNoResponders.
func call[Q any](ctx context.Context, c *Cluster, subject string, question Q) (directory.Room, error) {
	data, err := json.Marshal(question)
	if err != nil {
		return directory.Room{}, err
	}
	reply, err := c.nc.RequestWithContext(ctx, subject, data)
	if err != nil {
		return directory.Room{}, fmt.Errorf("%w: asking a server: %w", ErrUnavailable, err)
	}
	var a answer
	if err := json.Unmarshal(reply.Data, &a); err != nil {
		return directory.Room{}, fmt.Errorf("cluster: a server's answer: %w", err)
	}
	return a.Room, a.err()
}

// maxCalls is how many calls of one kind a server answers at once.
const maxCalls = 1024

// answering returns a handler that runs fn for each call, on a goroutine of its own.
func answering[Q any](s *Server, fn func(context.Context, Q) (directory.Room, error)) nats.MsgHandler {
	slots := make(chan struct{}, maxCalls)
	reply := func(msg *nats.Msg, room directory.Room, err error) {
		data, _ := json.Marshal(newAnswer(room, err)) // it holds nothing that can fail
		_ = msg.Respond(data)                         // the caller times out
	}
	return func(msg *nats.Msg) {
		var question Q
		if err := json.Unmarshal(msg.Data, &question); err != nil {
			reply(msg, directory.Room{}, err)
			return
		}
		select {
		case slots <- struct{}{}:
		default:
			reply(msg, directory.Room{}, errBusy)
			return
		}
		go func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeout(s.ctx, directory.Patience)
			defer cancel()
			room, err := fn(ctx, question)
			reply(msg, room, err)
		}()
	}
}

// guarded calls the game's code, and returns its panic as an error.
func guarded[T any](fn func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return fn()
}
