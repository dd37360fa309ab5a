//go:build !js

package wstransport

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/coder/websocket"

	"github.com/facet/facet/internal/carrier/wsmux"
	"github.com/facet/facet/transport"
)

// A socket is a native WebSocket as a wsmux.Socket.
type socket struct {
	ws      *websocket.Conn
	onClose func()
}

// serve starts a Mux over ws, and calls onClose when ws has been closed.
func serve(ws *websocket.Conn, peer transport.Peer, cfg Config, onClose func()) *wsmux.Mux {
	s := socket{ws, onClose}
	mux := wsmux.New(s, peer, cfg.IdleTimeout)
	go func() { mux.Fail(s.feed(mux)) }()
	return mux
}

// feed reads until the socket ends, even after a refusal: unread bytes would reset the TCP
// connection before the peer had the reason.
func (s socket) feed(mux *wsmux.Mux) error {
	s.ws.SetReadLimit(-1) // its own refusal would not carry CodeProtocol
	var msg bytes.Buffer
	for {
		kind, r, err := s.ws.Reader(context.Background())
		if err != nil {
			return err
		}
		msg.Reset()
		if _, err := msg.ReadFrom(io.LimitReader(r, wsmux.MaxMessage+1)); err != nil {
			return err
		}
		if kind == websocket.MessageBinary && msg.Len() <= wsmux.MaxMessage {
			mux.Deliver(msg.Bytes())
			continue
		}
		mux.Refuse(fmt.Sprintf("a WebSocket message is text, or is over %d bytes", wsmux.MaxMessage))
		if msg.Len() > wsmux.MaxMessage {
			if _, err := io.Copy(io.Discard, r); err != nil {
				return err
			}
		}
	}
}

func (s socket) Send(msg []byte) error {
	return s.ws.Write(context.Background(), websocket.MessageBinary, msg)
}

func (s socket) Close() {
	_ = s.ws.CloseNow() // the connection is over either way
	s.onClose()
}
