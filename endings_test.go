package facet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
)

func TestTheOwnPlayerGetsItsLastMessagesAtClose(t *testing.T) {
	inLab(t, func(l *lab) {
		game := l.offline(facet.Config{})
		l.settle()
		require.NoError(l, say.Broadcast(game.Net, "over"))
		game.Close()
		assert.Equal(l, []string{"over"}, game.said)
	})
}

func TestNoRuleRunsAfterAHandlerHasClosedTheGame(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		for _, p := range []*peer{l.join("ann"), l.join("bob")} {
			require.NoError(l, say.Send(p.Net, "first"))
			require.NoError(l, say.Send(p.Net, "second"))
		}
		say.Handle(srv.Net, func(*facet.Player, string) { srv.Close() })
		srv.OnTick(func(time.Duration) { assert.Empty(l, srv.heard) })
		l.settle()
		assert.Equal(l, []string{"first"}, srv.heard)
	})
}

func TestResumingAPlayerThatTheGameNeverSawIsNoResume(t *testing.T) {
	inLab(t, func(l *lab) {
		cfg := facet.Config{ResumeGrace: time.Minute}
		l.serve(cfg)
		ann := l.join("ann")
		cfg.SendRate = 1 // so that the welcome comes well before the full state
		restarted := l.serve(cfg)
		ann.Cut()
		l.until(func() bool { return len(restarted.Players()) == 1 })
		l.run(3 * step)
		require.Equal(l, facet.Reconnecting, ann.Status())
		ann.Cut()
		l.until(func() bool { return ann.Status() == facet.Online })
		assert.Contains(l, restarted.log, "resume ann")
		assert.Contains(l, ann.log, "reconnect false")
	})
}

func TestAPlayerKickedFromOnLeaveGetsItsLastMessages(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann, bob := l.join("ann"), l.join("bob")
		srv.OnLeave(func(*facet.Player, *facet.Error) {
			for _, p := range srv.Players() {
				require.NoError(l, say.SendTo(srv.Net, p.ID(), "you win"))
				p.Kick("the match is over")
			}
		})
		ann.Disconnect()
		l.settle()
		require.ErrorIs(l, bob.gone, facet.Kicked)
		require.Equal(l, []string{"you win"}, bob.said)
	})
}

func TestAClientThatGoesCannotForceACollect(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{SendRate: 1})
		ann, bob := l.join("ann"), l.join("bob") // so a send has just gone out
		e := srv.spawn(nil)
		require.NoError(l, ask.Send(ann.Net, "a reply will wait for me", func(string, error) {}))
		ann.Disconnect()
		l.settle()
		require.Len(l, srv.Players(), 1)
		require.Zero(l, bob.copyOf(srv, e))
	})
}

func TestAHostGetsItsLastMessagesHoweverOftenItIsClosed(t *testing.T) {
	inLab(t, func(l *lab) {
		host := l.offline(facet.Config{})
		require.NoError(l, host.Listen(l.listener("")))
		l.join("ann")
		host.OnLeave(func(*facet.Player, *facet.Error) { host.Close() })
		host.OnTick(func(time.Duration) {
			require.NoError(l, say.Broadcast(host.Net, "the end"))
			host.Close()
			host.Close()
		})
		l.settle()
		require.Equal(l, []string{"the end"}, host.said)
	})
}

func TestAClientThatAlwaysReconnectsClosesQuietly(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(facet.Config{})
		ann := l.join("ann")
		var err error
		ann.OnDisconnect(func(error) { err = ann.BeginConnect(ann.Dial, facet.Join{}) })
		ann.Close()
		require.ErrorIs(l, err, facet.ErrClosed)
	})
}

func TestAKickedAccountLeavesBeforeItJoinsAgain(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{Accept: byHello, MaxPlayers: 1})
		old := srv.player(l.join("ann"))
		srv.Frozen = true
		again := l.begin(facet.Join{Name: "ann", Hello: []byte("ann")})
		l.settle()
		old.Kick("")
		srv.Frozen = false
		l.settle()
		require.NoError(l, again.gone)
		require.Equal(l, []string{"join ann", "leave ann: " + facet.Kicked.Error(), "join ann"}, srv.log)
	})
}

func TestAServerCanListenAgainFromOnLeaveAsItDisconnects(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		l.join("ann")
		cancel := srv.OnLeave(func(*facet.Player, *facet.Error) { require.NoError(l, srv.Listen(l.listener(""))) })
		srv.Disconnect()
		cancel()
		l.step()
		l.join("bob")
	})
}
