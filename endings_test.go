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
		ann.cut()
		l.until(func() bool { return len(restarted.Players()) == 1 })
		l.run(3 * step)
		require.Equal(l, facet.Reconnecting, ann.Status())
		ann.cut()
		l.until(func() bool { return ann.Status() == facet.Online })
		assert.Contains(l, restarted.log, "resume ann")
		assert.Contains(l, ann.log, "reconnect false")
	})
}
