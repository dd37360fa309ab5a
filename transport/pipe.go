package transport

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/facet/facet/internal/queue"
)

// How many unreceived messages an in-process connection holds in each direction.
const (
	maxHeldMessages  = 1 << 20 // bounds the overhead of tiny messages, which bytes do not
	maxHeldDatagrams = 4096
)

// Pipe returns the two ends of an in-process connection with the default
// [Limits]. A message can be received as soon as it has been sent, and stays in
// the sender's backlog until then. A pipe starts no goroutine and reads no clock.
func Pipe() (listening, dialling Conn) {
	return newPipe(Limits{}, loopbackAddr{}.String())
}

// pipe is the state that two ends share.
type pipe struct {
	mu    sync.Mutex
	onEnd func() // may be nil
}

type pipeEnd struct {
	*pipe
	other    *pipeEnd
	peerAddr string
	limits   Limits
	inbox    *queue.Inbox

	err        error // why the connection ended
	sent       uint64
	streamSent uint64 // the reliable part of sent
}

// newPipe gives limits to the listening end, and their mirror image to the other.
func newPipe(limits Limits, dialAddr string) (listening, dialling *pipeEnd) {
	mirror := Limits{MaxSend: limits.MaxReceive, MaxReceive: limits.MaxSend, Backlog: limits.Backlog}
	p := new(pipe)
	listening = &pipeEnd{pipe: p, peerAddr: dialAddr, limits: limits.ForListener()}
	dialling = &pipeEnd{pipe: p, peerAddr: loopbackAddr{}.String(), limits: mirror.ForDialer()}
	listening.other = dialling
	listening.inbox = queue.NewInbox(maxHeldDatagrams)
	dialling.other = listening
	dialling.inbox = queue.NewInbox(maxHeldDatagrams)
	return listening, dialling
}

func (e *pipeEnd) Send(msg []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err != nil {
		return e.err
	}
	messages, queued := e.other.inbox.Held()
	if err := e.limits.Check(len(msg), queued); err != nil {
		return err
	}
	if messages >= maxHeldMessages {
		return errTooMany(messages)
	}
	e.streamSent += uint64(len(msg))
	e.deliver(msg, false)
	return nil
}

func (e *pipeEnd) SendDatagram(msg []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err != nil {
		return e.err
	}
	if err := CheckDatagram(len(msg)); err != nil {
		return err
	}
	e.deliver(msg, true)
	return nil
}

func (e *pipeEnd) deliver(msg []byte, datagram bool) {
	e.sent += uint64(len(msg))
	e.other.inbox.Put(bytes.Clone(msg), datagram)
}

func (e *pipeEnd) Receive(ctx context.Context) (Message, error) {
	data, datagram, err := e.inbox.Take(ctx)
	return Message{Data: data, Datagram: datagram}, err
}

func (e *pipeEnd) Close(code uint32, reason string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err == nil {
		local := NewCloseError(code, reason)
		e.err = local
		e.other.err = &CloseError{Code: code, Reason: local.Reason, Remote: true}
		e.other.inbox.End(e.other.err)
		if e.onEnd != nil {
			e.onEnd()
		}
	}
	e.inbox.Discard(e.err)
	return nil
}

func (e *pipeEnd) Peer() Peer { return Peer{Addr: e.peerAddr} }

func (e *pipeEnd) Stats() Stats {
	e.mu.Lock()
	defer e.mu.Unlock()
	_, queued := e.other.inbox.Held()
	return Stats{
		Queued:         queued,
		Backlog:        e.limits.Backlog,
		MaxSend:        e.limits.MaxSend,
		MaxDatagram:    MaxDatagram,
		StreamSent:     e.streamSent,
		StreamReceived: e.other.streamSent,
		BytesSent:      e.sent,
		BytesReceived:  e.other.sent,
	}
}

func errTooMany(messages int) error {
	return fmt.Errorf("%w: %d messages are waiting", ErrBacklog, messages)
}
