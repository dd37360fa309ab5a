//go:build !js

package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"strings"

	"github.com/facet/facet"
)

const playerName = "ann"

// player is the client, which leads the game through its stages.
type player struct {
	loop
	net    *facet.Net
	cable  *cable
	server address
	// losses counts the links that were lost, and cuts those that were meant to be.
	losses, cuts int
}

// play plays on the server whose address is on the standard input.
func play() {
	p := &player{}
	check(json.NewDecoder(os.Stdin).Decode(&p.server))
	p.net, p.cable = p.join(playerName)
	p.net.OnLinkLost(func(error) { p.losses++ })
	stopGuarding := p.net.OnDisconnect(check)
	p.compare("after joining")

	for _, stage := range []struct {
		name string
		run  func()
	}{
		{"changes", func() { p.order(stir) }},
		{"messages and requests", p.talk},
		{"a run", p.run},
		{"a handover and writes", p.write},
		{"a visit", p.receiveVisitor},
		{"a large change", func() { p.order(flood) }},
		{"a resume", p.resume},
		{"changes that follow a resume", func() { p.order(stir) }},
		{"a redirect", p.followRedirect},
		{"changes that follow a redirect", func() { p.order(stir) }},
	} {
		stage.run()
		p.compare("after " + stage.name)
	}

	stopGuarding()
	p.getKicked()
	p.close()
}

func (p *player) join(name string) (*facet.Net, *cable) {
	n := p.add(facet.Config{})
	driveHeroes(n)
	c := &cable{carrier: p.server.Carrier}
	defer n.OnDisconnect(check)()
	check(n.BeginConnect(c.dial, facet.Join{Addr: p.server.Addr, Fingerprint: p.server.Fingerprint, Name: name}))
	p.await(name+" to join", func() bool { return n.Status() == facet.Online })
	return n, c
}

// compare waits until the view is what the server says that it should be.
func (p *player) compare(stage string) {
	c := &comparison{stage: stage, want: must(ask(p, survey, struct{}{}))}
	p.until(c, func() bool {
		c.got = census{net: p.net, world: p.net.View()}.withPlayers(p.net.Roster())
		return c.got == c.want
	})
	expect("links lost "+stage, p.losses, p.cuts)
}

// ask sends a request and waits for its reply.
func ask[Q, R any](p *player, request facet.Request[Q, R], question Q) (reply R, err error) {
	done := false
	check(request.Send(p.net, question, func(r R, e error) {
		reply = r
		err = e
		done = true
	}))
	p.await("a reply", func() bool { return done })
	return reply, err
}

func (p *player) order(o order) { expect("the reply to an order", must(ask(p, command, o)), true) }

func (p *player) talk() {
	var heard []string
	defer echo.Receive(p.net, func(s string) { heard = append(heard, s) })()
	said := []string{"héllo", "", strings.Repeat("long ", 40_000), "last"}
	for _, s := range said {
		check(echo.Send(p.net, s))
	}
	p.await("the echoes", func() bool { return len(heard) >= len(said) })
	expect("the echoes", strings.Join(heard, "|"), strings.Join(said, "|"))

	var pong uint32
	defer ping.Receive(p.net, func(v uint32) { pong = v })()
	p.await("a datagram each way", func() bool {
		if err := ping.Send(p.net, 7); !errors.Is(err, facet.ErrLimit) {
			check(err)
		}
		return pong != 0
	})
	expect("the unreliable answer", pong, 8)

	defer double.Receive(p.net, func(v int, reply func(int, error)) { reply(2*v, nil) })()
	p.order(quiz)
	_, err := ask(p, command, 255)
	expectError(err, facet.Refused, refusal)
}

func (p *player) run() {
	finished := false
	defer news.Receive(p.net, func(string) { finished = true })()
	check(move.Set(p.net, controls{Run: 1}))
	p.await("the server to move the hero", func() bool { return finished })
	check(move.Set(p.net, controls{}))
}

func (p *player) write() {
	p.order(handOver)
	p.compare("after a handover")
	view := p.net.View()
	for gift := range dial.All(view) {
		dial.Set(view, gift, largestDial+5)
		p.await("the server to lower a write", func() bool {
			v, _ := dial.Get(view, gift)
			return v == largestDial
		})
		return
	}
	log.Fatal("nothing has a dial")
}

func (p *player) receiveVisitor() {
	var why facet.Reason
	defer p.net.OnMemberLeave(func(_ facet.Member, r facet.Reason) { why = r })()
	visitor, _ := p.join("bo")
	p.compare("with a visitor")
	visitor.Disconnect()
	p.await("the visitor to leave", func() bool { return why != 0 })
	expect("why the visitor left", why, facet.Left)
}

// resume cuts the link while the world is changing.
func (p *player) resume() {
	back := false
	defer p.net.OnReconnect(func(resumed bool) {
		expect("resumed", resumed, true)
		back = true
	})()
	p.order(stir)
	p.cuts++
	p.cable.cut()
	p.await("the resume", func() bool { return back })
}

func (p *player) followRedirect() {
	arrived := false
	defer p.net.OnConnect(func() { arrived = true })()
	check(command.Send(p.net, redirect, func(bool, error) {}))
	p.await("the second server", func() bool { return arrived })
}

func (p *player) getKicked() {
	var why error
	p.net.OnDisconnect(func(err error) { why = err })
	check(command.Send(p.net, kick, func(bool, error) {}))
	p.await("the kick", func() bool { return why != nil })
	expectError(why, facet.Kicked, farewell)
}

func expectError(err error, reason facet.Reason, text string) {
	got, ok := errors.AsType[*facet.Error](err)
	if !ok || got.Reason != reason || got.Text != text {
		log.Fatalf("got the error %v, want %v with %q", err, reason, text)
	}
}
