package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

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
	errBusy   = errors.New("cluster: the server is closing, or answering too many calls")
)

// faults are the errors that keep their identity across a call.
var faults = map[string]error{
	"taken": ErrTaken, "noRoom": ErrNoRoom, "noServer": ErrNoServer, "unavailable": ErrUnavailable, "noSeat": errNoSeat, "busy": errBusy,
}

// An openError is from ServerConfig.Open. Whatever it wraps says nothing of the cell, and is not
// meant for a player, so only its text crosses a call.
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

// call asks a server. An error that wraps ErrUnavailable leaves open whether it was done, unless it
// also wraps nats.ErrNoResponders.
func call[Q any](ctx context.Context, c *Cluster, subject string, question Q) (directory.Room, error) {
	data, err := json.Marshal(question)
	if err != nil {
		return directory.Room{}, err
	}
	reply, err := c.nc.RequestWithContext(ctx, subject, data)
	if err != nil {
		return unanswered(err)
	}
	return readAnswer(reply)
}

// askAgain is how long callAny waits for some server to take a call up.
const askAgain = 500 * time.Millisecond

// callAny is call for a queue group, whose servers say at once that they have heard. It asks again
// until one does, since NATS deals calls to a frozen server for minutes, and if that one is busy.
func callAny[Q any](ctx context.Context, c *Cluster, subject string, question Q) (directory.Room, error) {
	data, err := json.Marshal(question)
	if err != nil {
		return directory.Room{}, err
	}
	replies := make(chan *nats.Msg, 2*routeTimeout/askAgain) // SubscribeSync would allocate 512 KiB
	inbox, err := c.nc.ChanSubscribe(c.nc.NewInbox(), replies)
	if err != nil {
		return unanswered(err)
	}
	defer subscriptions{inbox}.close()
	again := time.NewTimer(0)
	defer again.Stop()
	for {
		select {
		case <-ctx.Done():
			return unanswered(ctx.Err())
		case <-again.C:
			again.Reset(askAgain)
			if !c.nc.IsConnected() {
				continue // or every repeat would be buffered, and take a seat
			}
			if err := c.nc.PublishRequest(subject, inbox.Subject, data); err != nil {
				return unanswered(err)
			}
		case reply := <-replies:
			if reply.Header.Get("Status") == "503" {
				return unanswered(nats.ErrNoResponders)
			}
			if len(reply.Data) == 0 {
				again.Stop()
			} else if room, err := readAnswer(reply); errors.Is(err, errBusy) {
				again.Reset(askAgain)
			} else {
				return room, err
			}
		}
	}
}

// heeding has a handler say that it has heard, as callAny needs.
func heeding(handle nats.MsgHandler) nats.MsgHandler {
	return func(msg *nats.Msg) {
		_ = msg.Respond(nil) // the caller asks again
		handle(msg)
	}
}

func unanswered(cause error) (directory.Room, error) {
	return directory.Room{}, fmt.Errorf("%w: asking a server: %w", ErrUnavailable, cause)
}

func readAnswer(reply *nats.Msg) (directory.Room, error) {
	var a answer
	if err := json.Unmarshal(reply.Data, &a); err != nil {
		return directory.Room{}, fmt.Errorf("cluster: a server's answer: %w", err)
	}
	return a.Room, a.err()
}

// maxCalls is how many calls of one kind a server answers at once.
const maxCalls = 1024

// answering returns a handler that runs fn for each call, on a goroutine of its own, for as long as
// its caller has patience. A call that Close cuts short is answered as busy, and so goes elsewhere.
func answering[Q any](s *Server, patience time.Duration, fn func(context.Context, Q) (directory.Room, error)) nats.MsgHandler {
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
		started := s.work(func() {
			defer func() { <-slots }()
			ctx, cancel := context.WithTimeout(s.ctx, patience)
			defer cancel()
			room, err := fn(ctx, question)
			if err != nil && s.ctx.Err() != nil {
				err = errBusy
			}
			reply(msg, room, err)
		})
		if !started {
			<-slots
			reply(msg, directory.Room{}, errBusy)
		}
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
