// Client is the arena's page: it joins the server that it came from, and draws on canvases.
//
// All of it runs in the browser's callbacks, one at a time, and none of them waits.
package main

import (
	"context"
	"errors"
	"syscall/js"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/examples/arena/game"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webdial"
)

// A page joins the parts to a Net.
type page struct {
	net      *facet.Net
	player   *game.Player
	controls *controls
	scene    *scene
	tags     tags
	overlay  *overlay

	me      game.Fighter // as last drawn
	updated time.Time
	playing bool // it has joined, and not been sent away
	rejoin  bool // at the next frame
}

func main() {
	p := &page{controls: newControls(), scene: newScene(), tags: tags{}, updated: time.Now()}
	var err error
	if p.net, err = facet.New(game.Schema, facet.Config{}); err == nil {
		p.player, err = game.NewPlayer(p.net, p.scene.addShot)
	}
	if err != nil {
		showLobby(err.Error())
		return
	}
	p.overlay = newOverlay(p.net)
	startChat(p.net)
	p.watchLink()
	p.net.OnClientTick(func(time.Duration) { report(p.player.Control(p.controls.take(p.me.At))) })

	onSubmit(byID("lobby"), p.join)
	on(window, "pagehide", func(js.Value) { p.net.Disconnect() }) // or its fighter waits for it to resume
	everyFrame(p.frame)
	// A hidden tab gets no frames, and about one timer a second. That is enough to keep its link.
	every(time.Second/4, func() {
		if document.Get("hidden").Bool() {
			p.controls.release()
			p.update()
		}
	})
	showLobby("")
	select {}
}

func (p *page) join() {
	showStatus("connecting")
	if err := p.net.BeginConnect(p.dial, facet.Join{Addr: "/play", Name: byID("name").Get("value").String()}); err != nil {
		showLobby(err.Error())
	}
}

// dial is webdial's, and notes which carrier it took.
func (p *page) dial(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
	carrier := "WebTransport"
	conn, err := webdial.Dialer(webdial.Config{OnFallback: func(error) { carrier = "WebSocket" }})(ctx, addr, fingerprint)
	if err == nil {
		setText("carrier", carrier)
	}
	return conn, err
}

func (p *page) watchLink() {
	p.net.OnConnect(func() {
		if p.net.Role() == facet.Client { // offline, a Net joins itself
			p.playing = true
			showStatus("online")
		}
	})
	p.net.OnLinkLost(func(error) { showStatus("reconnecting") })
	p.net.OnReconnect(func(bool) { showStatus("online") })
	p.net.OnDisconnect(func(why error) {
		// A tab that is hidden for long may get too few timers to resume. It joins anew when it is seen.
		p.rejoin = p.playing && (errors.Is(why, facet.LinkLost) || errors.Is(why, facet.TooSlow))
		p.playing = false
		showLobby(why.Error())
	})
}

func (p *page) update() {
	now := time.Now()
	report(p.net.Update(now.Sub(p.updated)))
	p.updated = now
}

func (p *page) frame() {
	if p.rejoin {
		p.rejoin = false
		p.join()
	}
	p.update()

	fighters := p.player.Fighters()
	for _, f := range fighters {
		if f.Mine {
			p.me = f
		}
	}
	p.scene.draw(fighters, p.me.Team)
	p.tags.place(fighters)
	p.overlay.refresh(len(fighters), p.player.Score())
}
