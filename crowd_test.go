package facet_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// strideUntil is until in steps of a fifth of a second, for crowds on servers with a TickRate of 5.
func (l *lab) strideUntil(done func() bool) time.Duration {
	l.Helper()
	start := time.Now()
	for !done() {
		require.Less(l, time.Since(start), 2*time.Minute, "it never happened")
		l.StepAll(time.Second / 5)
	}
	return time.Since(start)
}

func allOnline(crowd []*peer) func() bool {
	return func() bool {
		for _, p := range crowd {
			require.NoError(p.lab, p.gone)
			if p.Status() != facet.Online {
				return false
			}
		}
		return true
	}
}

func (l *lab) beginCrowd(count int) (crowd []*peer) {
	for range count {
		crowd = append(crowd, l.begin(facet.Join{}))
	}
	return crowd
}

func TestACrowdJoinsAndResumesAtThePaceOfJoinsPerTick(t *testing.T) {
	inLab(t, func(l *lab) {
		l.schema = schema.Must()
		srv := l.serve(facet.Config{MaxPlayers: 125, TickRate: 5, JoinsPerTick: 1, ResumeGrace: 5 * time.Second})
		crowd := l.beginCrowd(125)
		require.InDelta(l, 25, l.strideUntil(allOnline(crowd)).Seconds(), 1)
		for _, p := range crowd {
			p.Cut()
		}
		l.StepAll(time.Second / 5)
		require.InDelta(l, 25, l.strideUntil(allOnline(crowd)).Seconds(), 1, "waiting in line uses up no grace")
		for _, p := range crowd {
			require.Equal(l, []string{"connect", "link lost", "reconnect true"}, p.log)
		}
		require.Len(l, srv.log, 3*125)
	})
}

func TestFiveThousandJoinAtOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		l.schema = schema.Must()
		slowly := func(context.Context, facet.Applicant) (facet.Admission, error) {
			time.Sleep(100 * time.Millisecond) // 8 s for all of them
			return facet.Admission{}, nil
		}
		l.serve(facet.Config{MaxPlayers: 5000, TickRate: 5, JoinsPerTick: 80, HideRoster: true, Accept: slowly})
		require.InDelta(l, 13.5, l.strideUntil(allOnline(l.beginCrowd(5000))).Seconds(), 1)
	})
}

func TestAClientDialsAgainWhenTheCarrierIsBusy(t *testing.T) {
	inLab(t, func(l *lab) {
		ln := l.listener("")
		for range 1024 {
			l.dialRaw().conn.Close(0, "")
		}
		ann, bob := l.begin(facet.Join{}), l.offline(facet.Config{})
		l.run(20 * time.Second)
		require.NoError(l, l.offline(facet.Config{Dedicated: true}).Listen(ln))
		l.until(func() bool { return ann.Status() == facet.Online })

		require.NoError(l, bob.BeginConnect(func(context.Context, string, string) (transport.Conn, error) {
			there, here := transport.Pipe()
			return here, there.Close(transport.CodeBusy, "")
		}, facet.Join{}))
		require.InDelta(l, 30, l.until(func() bool { return bob.gone != nil }).Seconds(), 0.1)
		require.ErrorIs(l, bob.gone, facet.Busy)
	})
}

func TestThoseWhoGaveUpTakeNoTurnAndThoseWhoDialAgainKeepTheirPlace(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{TickRate: 1, JoinsPerTick: 1, ResumeGrace: time.Minute, IdleTimeout: time.Minute})
		queueUp := func(name string, token envelope.Token) *raw {
			hello, r := helloFor(srv), l.dialRaw()
			hello.Name = name
			hello.Token = token
			r.send(hello.Append(nil))
			l.step()
			return r
		}
		token := l.joinRaw(srv, envelope.Token{}).greeting.Token
		for range 10 {
			queueUp("impatient", envelope.Token{}).conn.Close(uint32(facet.Left), "")
		}
		queueUp("", token)
		queueUp("newcomer", envelope.Token{})
		again := queueUp("", token)
		l.run(2 * time.Second)
		require.True(l, again.read().greeting.Resumed)
		require.Equal(l, []string{"join raw", "suspend raw", "resume raw", "join newcomer"}, srv.log)
	})
}

func TestThoseBehindCallsOfAcceptThatHangAreRefused(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{MaxPlayers: 100, Accept: func(context.Context, facet.Applicant) (facet.Admission, error) {
			time.Sleep(time.Minute)
			return facet.Admission{}, nil
		}})
		l.beginCrowd(64)
		l.settle()
		require.ErrorIs(l, l.try(facet.Join{}).gone, facet.Busy)
		srv.errs = nil
	})
}

func TestAnAbandonedDialThatIsAdmittedLateDoesNotOustItsSuccessor(t *testing.T) {
	inLab(t, func(l *lab) {
		var resumes atomic.Int32
		l.serve(facet.Config{ResumeGrace: time.Minute, JoinsPerTick: 1, MaxPlayers: 200, Accept: func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
			if a.Resuming && resumes.Add(1) == 1 {
				time.Sleep(time.Second)
			}
			return facet.Admission{}, nil
		}})
		ann := l.join("ann")
		l.beginCrowd(100)
		ann.Cut()
		l.run(100 * time.Millisecond)
		ann.Cut()
		l.run(3 * time.Second)
		require.Equal(l, []string{"connect", "link lost", "reconnect true"}, ann.log)
		require.Len(l, ann.Dials, 3)
	})
}

func TestACrowdWhoseHellosAreSlowToComeGetsIn(t *testing.T) {
	inLab(t, func(l *lab) {
		l.schema = schema.Must()
		l.serve(facet.Config{MaxPlayers: 1100, TickRate: 5, JoinsPerTick: 500, HideRoster: true})
		crowd := make([]*peer, 1100)
		for i := range crowd {
			crowd[i] = l.offline(facet.Config{})
			crowd[i].Condition(transport.Conditions{Latency: 800 * time.Millisecond})
			require.NoError(l, crowd[i].BeginConnect(crowd[i].Dial, facet.Join{}))
		}
		l.strideUntil(allOnline(crowd))
	})
}
