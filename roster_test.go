package facet_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/envelope"
)

func TestOthersHearWhyAPlayerLeft(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Second})
		ann, quitter, kicked, lost, unnoticed := l.join("ann"), l.join("quitter"), l.join("kicked"), l.join("lost"), l.join("unnoticed")
		reasons := map[string]facet.Reason{}
		ann.OnMemberLeave(func(m facet.Member, why facet.Reason) { reasons[m.Name] = why })
		quitter.Disconnect()
		srv.player(kicked).Kick("")
		lost.Unplug()
		l.run(2 * time.Second)

		ann.Unplug()
		unnoticed.Disconnect()
		l.settle()
		ann.Plug()
		l.until(func() bool { return ann.Status() == facet.Online })
		require.Equal(l, map[string]facet.Reason{"quitter": facet.Left, "kicked": facet.Kicked, "lost": facet.LinkLost, "unnoticed": 0}, reasons)
		require.Equal(l, []facet.Member{ann.Me()}, ann.Roster())
	})
}

func TestOthersAreSentAPlayersNameButNotItsHelloOrTheTextOfItsKick(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{Accept: byHello})
		other := l.joinRaw(srv, envelope.Token{})
		srv.player(l.try(facet.Join{Name: "annabel", Hello: []byte("a secret ticket")})).Kick("a secret charge")
		l.settle()
		sent := string(bytes.Join(other.read().stream, nil))
		require.Contains(l, sent, "annabel")
		require.NotContains(l, sent, "secret")
	})
}

func TestAPlayerThatAGameMakesForItsOwnTestsIsEmpty(t *testing.T) {
	p := &facet.Player{Data: 1}
	require.Zero(t, p.ID())
	require.Empty(t, p.Name())
	require.Zero(t, p.Link())
}
