package facet_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

func TestAKickArrivesAfterTheLastMessagesAndEndsHandling(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute})
		say.Handle(srv.Net, func(from *facet.Player, _ string) {
			require.NoError(l, say.SendTo(srv.Net, from.ID(), "warned"))
			from.Kick("language")
		})
		ann := l.join("ann")
		require.NoError(l, say.Send(ann.Net, "first"))
		require.NoError(l, say.Send(ann.Net, "second"))
		l.settle()
		require.Equal(l, &facet.Error{Reason: facet.Kicked, Text: "language"}, ann.gone)
		require.Equal(l, []string{"warned"}, ann.said)
		require.Equal(l, []string{"first"}, srv.heard)
		require.Equal(l, []string{"join ann", "leave ann: kicked"}, srv.log)
	})
}

func TestAKickInOnJoinIsConnectsError(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		srv.OnJoin(func(p *facet.Player) { p.Kick("no") })
		ann := l.try(facet.Join{})
		require.ErrorIs(l, ann.gone, facet.Kicked)
	})
}

func TestAKickedPlayerIsNotSuspendedByItsSilence(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute})
		ann := l.join("ann")
		ann.Frozen = true
		l.step()
		time.Sleep(11 * time.Second)
		srv.player(ann).Kick("")
		l.step()
		require.Equal(l, []string{"join ann", "leave ann: kicked"}, srv.log)
	})
}

func TestHeartbeatsKeepAQuietLinkAndSilenceEndsIt(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		ann := l.join("ann")
		l.run(30 * time.Second)
		require.Equal(l, facet.Online, ann.Status())
		ann.Condition(transport.Conditions{Loss: 1})
		l.run(8900 * time.Millisecond)
		require.NoError(l, ann.gone)
		require.Len(l, srv.Players(), 1)
		l.run(1200 * time.Millisecond)
		require.ErrorIs(l, ann.gone, facet.LinkLost)
		require.Equal(l, []string{"join ann", "leave ann: link lost"}, srv.log)
	})
}

func TestCloseTellsEveryone(t *testing.T) {
	inLab(t, func(l *lab) {
		host := l.offline(facet.Config{Name: "host", ResumeGrace: time.Minute})
		require.NoError(l, host.Listen(l.listener("")))
		ann := l.join("ann")
		require.NoError(l, say.Broadcast(host.Net, "closing"))
		host.OnTick(func(time.Duration) { host.Close() })
		l.settle()
		require.ErrorIs(l, ann.gone, facet.Shutdown)
		require.Equal(l, []string{"closing"}, ann.said)
		require.Subset(l, host.log, []string{"leave ann: shut down", "leave host: shut down"})
		require.Equal(l, facet.Idle, host.Status())
	})
}

func TestALeaversEntitiesGoUnlessKept(t *testing.T) {
	for _, keepAll := range []bool{false, true} {
		inLab(t, func(l *lab) {
			srv := l.serve(facet.Config{KeepOwned: keepAll})
			ann, bob := l.join("ann"), l.join("bob")
			plain, kept, given := srv.spawn(ann), srv.spawn(ann), srv.spawn(ann)
			facet.Keep.Add(srv.World(), kept)
			cancel := srv.OnLeave(func(p *facet.Player, _ *facet.Error) {
				require.Equal(l, p.ID(), srv.Owner(srv.World(), plain))
				require.NoError(l, srv.Server().SetOwner(given, bob.Me().ID))
			})
			defer cancel()
			l.settle()
			require.Equal(l, ann.Me().ID, bob.Owner(bob.View(), bob.copyOf(srv, kept)))
			ann.Disconnect()
			l.settle()
			require.Equal(l, keepAll, srv.World().Alive(plain))
			require.NotZero(l, bob.copyOf(srv, kept))
			require.Zero(l, bob.Owner(bob.View(), bob.copyOf(srv, kept)))
			require.True(l, bob.Client().Owns(bob.copyOf(srv, given)))
		})
	}
}

func TestKeepStopsTheCascadeFromALeaversEntity(t *testing.T) {
	inLab(t, func(l *lab) {
		l.schema = schema.Must(schema.Share(score, schema.Reliable), schema.Share(pairs.ChildOf, schema.Reliable))
		srv := l.serve(facet.Config{})
		ann, bob, w := l.join("ann"), l.join("bob"), srv.World()
		child := func(parent ecs.Entity, owner *peer) ecs.Entity {
			e := srv.spawn(owner)
			pairs.ChildOf.Add(w, e, parent)
			return e
		}
		hero := srv.spawn(ann)
		bag := child(hero, nil)
		sword, flag := child(hero, ann), child(bag, nil)
		gem := child(sword, nil)
		facet.Keep.Add(w, sword)
		facet.Keep.Add(w, flag)
		l.settle()
		ann.Disconnect()
		l.settle()
		for e, survives := range map[ecs.Entity]bool{hero: false, bag: false, sword: true, flag: true, gem: true} {
			require.Equal(l, survives, w.Alive(e))
			require.Equal(l, survives, bob.copyOf(srv, e) != 0)
		}
		require.Equal(l, 3, bob.View().Len())
		require.Zero(l, srv.Owner(w, sword))
		_, attached := pairs.ChildOf.Target(w, sword)
		require.False(l, attached)
	})
}

func TestDrainRefusesNewcomersAndEndsWithTheLastPlayer(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{ResumeGrace: time.Minute, Accept: byHello})
		ann := l.join("ann")
		srv.Drain()
		require.ErrorIs(l, l.try(facet.Join{Hello: []byte("bob")}).gone, facet.Draining)
		ann.Cut()
		l.settle()
		require.Contains(l, srv.log, "resume ann")
		ann.Drain() // means nothing to a client, then or later
		ann.Disconnect()
		l.settle()
		require.ErrorIs(l, srv.Update(step), facet.ErrClosed)
		require.NoError(l, ann.Update(step))
	})
}

func TestARedirectCarriesAnAddressAFingerprintAndAHello(t *testing.T) {
	inLab(t, func(l *lab) {
		lobby, match := l.serve(facet.Config{}), l.offline(facet.Config{Dedicated: true})
		require.NoError(l, match.Listen(l.listener("match")))
		lobby.spawn(nil)
		lobby.spawn(nil)
		match.spawn(nil)
		ann, trusted := l.offline(facet.Config{}), ""
		require.NoError(l, ann.BeginConnect(func(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
			trusted = fingerprint
			return ann.Dial(ctx, addr, fingerprint)
		}, facet.Join{Name: "ann"}))
		l.settle()
		p := lobby.player(ann)
		require.ErrorIs(l, p.Redirect(facet.Redirect{}), facet.ErrMisuse)
		require.NoError(l, p.Redirect(facet.Redirect{Addr: "match", Fingerprint: "abc", Hello: []byte("seat 3")}))
		l.settle()
		require.ErrorIs(l, p.Redirect(facet.Redirect{Addr: "match"}), facet.ErrNoLink)
		require.Equal(l, []string{"join ann", "leave ann: redirected"}, lobby.log)
		require.Equal(l, []string{"abc", "seat 3"}, []string{trusted, string(match.player(ann).Hello())})
		require.Equal(l, []string{"connect", "connect"}, ann.log)
		require.Equal(l, 1, ann.View().Len())
	})
}

func TestALoopOfRedirectsEnds(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		require.NoError(l, srv.Listen(l.listener("again")))
		srv.OnJoin(func(p *facet.Player) { require.NoError(l, p.Redirect(facet.Redirect{Addr: "again"})) })
		ann := l.try(facet.Join{})
		require.ErrorIs(l, ann.gone, facet.Redirected)
		require.Len(l, ann.Dials, 9)
	})
}

func TestDrainTurnsAwayAnApplicantThatAcceptWasStillChecking(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{Accept: func(context.Context, facet.Applicant) (facet.Admission, error) {
			time.Sleep(time.Second)
			return facet.Admission{}, nil
		}})
		l.join("ann")
		bob := l.begin(facet.Join{})
		l.settle()
		srv.Drain()
		l.run(time.Second)
		require.ErrorIs(l, bob.gone, facet.Draining)
	})
}
