// Echo is the page of the carriers' tests. Its global function dial(url, patience) connects, and
// sends back whatever it receives. It returns an object that gains the texts fellBack and ended,
// the second once the link has finished closing. Its method close() closes the link, and received()
// gives Stats.StreamReceived.
//
// The message "close" makes it close, and "pause" makes it stop receiving until that object's
// resume() is called, after which it sends back only the start of each message.
package main

import (
	"context"
	"errors"
	"math"
	"syscall/js"
	"time"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
)

func main() {
	js.Global().Set("dial", js.FuncOf(func(_ js.Value, args []js.Value) any {
		state := js.ValueOf(map[string]any{})
		url := args[0].String()
		patience := time.Duration(args[1].Int()) * time.Millisecond
		go func() { state.Set("ended", echo(state, url, patience).Error()) }()
		return state
	}))
	select {}
}

func echo(state js.Value, url string, patience time.Duration) error {
	longest := math.MaxInt
	resumed := make(chan struct{})
	state.Set("resume", js.FuncOf(func(js.Value, []js.Value) any {
		close(resumed)
		return nil
	}))
	dial := webdial.Dialer(webdial.Config{Patience: patience, OnFallback: func(why error) { state.Set("fellBack", why.Error()) }})
	conn, err := dial(context.Background(), url, "")
	if err != nil {
		return err
	}
	state.Set("received", js.FuncOf(func(js.Value, []js.Value) any { return conn.Stats().StreamReceived }))
	state.Set("close", js.FuncOf(func(js.Value, []js.Value) any { return conn.Close(9, "goodbye") == nil }))
	for err == nil {
		var m transport.Message
		switch m, err = conn.Receive(context.Background()); {
		case err != nil:
		case m.Datagram:
			err = conn.SendDatagram(m.Data)
		case string(m.Data) == "close":
			err = conn.Close(1<<31+5, "the page is leaving")
		case string(m.Data) == "pause":
			<-resumed
			longest = 7 // all that waited would not fit the backlog
		default:
			err = conn.Send(m.Data[:min(len(m.Data), longest)])
		}
	}
	return errors.Join(err, conn.Close(0, ""), transport.Linger(context.Background(), conn))
}
