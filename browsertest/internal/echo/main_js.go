// Echo is the page of the carriers' tests. It dials the URL in its query, and sends back whatever
// it receives. Its state is in global variables: fellBack, and ended.
//
// The message "close" makes it close, and "pause" makes it stop receiving until resume() is called,
// after which it sends back only the start of each message.
package main

import (
	"context"
	"math"
	"syscall/js"
	"time"

	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
)

var page = js.Global()

func main() {
	page.Set("ended", echo().Error())
	select {} // a close flushes in the background
}

func echo() error {
	query := page.Get("URLSearchParams").New(page.Get("location").Get("search"))
	patience, err := time.ParseDuration(query.Call("get", "patience").String())
	if err != nil {
		return err
	}
	longest := math.MaxInt
	resumed := make(chan struct{})
	page.Set("resume", js.FuncOf(func(js.Value, []js.Value) any {
		close(resumed)
		return nil
	}))
	dial := webdial.Dialer(webdial.Config{Patience: patience, OnFallback: func(why error) { page.Set("fellBack", why.Error()) }})
	conn, err := dial(context.Background(), query.Call("get", "url").String(), "")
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
	return err
}
