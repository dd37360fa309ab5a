package facet

import (
	"time"

	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/fault"
	"github.com/facet/facet/internal/session/serverside"
)

type events struct {
	tick, clientTick      hooks.List[func(time.Duration)]
	join, suspend, resume hooks.List[func(*Player)]
	leave                 hooks.List[func(*Player, *Error)]
	connect               hooks.List[func()]
	reconnect             hooks.List[func(bool)]
	linkLost, disconnect  hooks.List[func(error)]
	redirect              hooks.List[func(Redirect)]
	memberJoin            hooks.List[func(Member)]
	memberLeave           hooks.List[func(Member, Reason)]
	errors                hooks.List[func(error)]
}

func fire[T any](list *hooks.List[func(T)], v T) {
	for fn := range list.All() {
		fn(v)
	}
}

// OnTick runs fn at each step of the simulation, where the rules run. dt is always 1/TickRate.
func (n *Net) OnTick(fn func(dt time.Duration)) (cancel func()) { return n.events.tick.Add(fn) }

// OnJoin runs fn on the server for each new player, before its full state goes out.
func (n *Net) OnJoin(fn func(p *Player)) (cancel func()) { return n.events.join.Add(fn) }

// OnLeave runs fn on the server when a player goes for good. The entities that it still owns
// afterwards are deleted, unless they have the tag Keep.
func (n *Net) OnLeave(fn func(p *Player, why *Error)) (cancel func()) { return n.events.leave.Add(fn) }

// OnSuspend runs fn on the server when a player's link is lost and Config.ResumeGrace begins.
// Messages that were on their way, in either direction, may have been lost.
func (n *Net) OnSuspend(fn func(p *Player)) (cancel func()) { return n.events.suspend.Add(fn) }

// OnResume runs fn on the server when a suspended player is back. Messages sent to it meanwhile follow.
func (n *Net) OnResume(fn func(p *Player)) (cancel func()) { return n.events.resume.Add(fn) }

// OnClientTick runs fn at each step where there is a local player that has its full state. Read
// the controls here. It does not run while the client reconnects nor, with package predict, while the
// server is silent. So read a key that must always work, such as quit, elsewhere.
func (n *Net) OnClientTick(fn func(dt time.Duration)) (cancel func()) {
	return n.events.clientTick.Add(fn)
}

// OnConnect runs fn when View has its first full state from a server, the Net's own included.
func (n *Net) OnConnect(fn func()) (cancel func()) { return n.events.connect.Add(fn) }

// OnDisconnect runs fn when a client's connection has failed or ended for good, and the Net is
// offline again. The error is an *Error, or else wraps that of the dial function.
func (n *Net) OnDisconnect(fn func(why error)) (cancel func()) { return n.events.disconnect.Add(fn) }

// OnLinkLost runs fn when a client starts to reconnect. View stays as it was. Messages that were on
// their way, in either direction, may have been lost.
func (n *Net) OnLinkLost(fn func(why error)) (cancel func()) { return n.events.linkLost.Add(fn) }

// OnReconnect runs fn when such a client has a full state again. resumed is false if the server no
// longer had its player, and it has joined as a new one.
func (n *Net) OnReconnect(fn func(resumed bool)) (cancel func()) { return n.events.reconnect.Add(fn) }

// OnRedirect runs fn when a server sends the client elsewhere: View is empty, and the time for a
// loading screen has come. OnConnect or OnDisconnect follows.
func (n *Net) OnRedirect(fn func(to Redirect)) (cancel func()) { return n.events.redirect.Add(fn) }

// OnMemberJoin runs fn where there is a local player, when any player joins, and at first for those
// who are there.
func (n *Net) OnMemberJoin(fn func(m Member)) (cancel func()) { return n.events.memberJoin.Add(fn) }

// OnMemberLeave runs fn where there is a local player, when a player goes from its Roster. why is 0
// if the local player had no link at the time, or has itself left.
func (n *Net) OnMemberLeave(fn func(m Member, why Reason)) (cancel func()) {
	return n.events.memberLeave.Add(fn)
}

// OnError runs fn for the faults that have no caller to return to. While there is no such
// function they are logged with slog. What a hostile client causes is only counted: see Stats. A
// message that the server has no handler for is reported, once for each name.
func (n *Net) OnError(fn func(error)) (cancel func()) { return n.events.errors.Add(fn) }

// OnTiming runs fn on the server at the end of each Update that ran a tick. While there is no such
// function, nothing is timed.
func (n *Net) OnTiming(fn func(Timing)) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	return n.server.OnTiming(func(t serverside.Timing) { fn(Timing(t)) })
}

func (n *Net) report(err error) {
	switch {
	case err == nil:
	case n.events.errors.Empty():
		fault.Log("facet", err)
	default:
		fire(&n.events.errors, err)
	}
}
