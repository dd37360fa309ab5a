package wstransport

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall/js"
	"time"

	"github.com/facet/facet/internal/carrier/jsapi"
	"github.com/facet/facet/internal/carrier/wsmux"
	"github.com/facet/facet/transport"
)

// Config configures [Dialer]. The zero value works. The fields are those of the native Config.
type Config struct {
	Limits           transport.Limits
	IdleTimeout      time.Duration
	HandshakeTimeout time.Duration
}

// A socket is the browser's WebSocket as a wsmux.Socket. Sends never block; the Mux's window and
// its shedding bound what the browser holds.
type socket struct {
	ws       js.Value
	handlers map[string]js.Func
}

func dial(ctx context.Context, address, fingerprint string, cfg Config) (*wsmux.Mux, error) {
	if fingerprint != "" {
		return nil, errors.New("a browser cannot trust a WebSocket by its fingerprint")
	}
	url, err := jsapi.URL(address)
	if err != nil {
		return nil, err
	}
	url.Set("protocol", strings.Replace(url.Get("protocol").String(), "http", "ws", 1))
	ws, err := jsapi.New("WebSocket", url, wsmux.Protocol)
	if err != nil {
		return nil, err
	}
	ws.Set("binaryType", "arraybuffer")

	s := &socket{ws: ws, handlers: map[string]js.Func{}}
	var mux *wsmux.Mux
	opened := make(chan error, 1)
	s.on("open", func(js.Value) {
		mux = wsmux.New(s, transport.Peer{Addr: url.Get("host").String()}, cfg.IdleTimeout)
		opened <- nil
	})
	s.on("message", func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeObject {
			mux.Deliver(jsapi.Bytes(jsapi.View(data)))
		} else {
			mux.Refuse("a WebSocket message is text")
		}
	})
	s.on("close", func(event js.Value) {
		if mux == nil {
			opened <- errors.New("the server is unreachable, or refused this page; the browser's console says which")
		} else {
			mux.Fail(fmt.Errorf("the WebSocket closed with status %d", event.Get("code").Int()))
		}
	})

	select {
	case err = <-opened:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if mux != nil { // even if ctx ended meanwhile
		return mux, nil
	}
	s.Close()
	return nil, err
}

func (s *socket) on(event string, handle func(event js.Value)) {
	s.handlers[event] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	s.ws.Call("addEventListener", event, s.handlers[event])
}

func (s *socket) Send(msg []byte) error {
	if !s.ws.Get("readyState").Equal(s.ws.Get("OPEN")) {
		return errors.New("the WebSocket is closed")
	}
	s.ws.Call("send", jsapi.Array(msg))
	return nil
}

func (s *socket) Close() {
	for event, handler := range s.handlers {
		s.ws.Call("removeEventListener", event, handler)
		handler.Release()
	}
	s.ws.Call("close")
}
