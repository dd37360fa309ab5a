package facet_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/schema"
)

// Two releases of one game.
type (
	oldShout struct {
		Text string
		Size int8
	}
	newShout struct {
		Size  int32
		Words string
		Loud  bool
	}
)

var (
	oldCoins, newCoins = ecs.NewComponent[int16]("coins"), ecs.NewComponent[int64]("gold")
	newAura            = ecs.NewComponent[string]("aura")
	oldTank            = facet.NewKind("tank", oldCoins)
	newTank            = facet.NewKind("armour", newCoins, newAura).Formerly("tank")

	oldCry = facet.NewMessage[oldShout]("shout", facet.BothWays)
	newCry = facet.NewMessage[newShout]("cry", facet.BothWays, facet.Formerly("shout"), facet.FieldFormerly("Words", "Text"))
	oldSum = facet.NewRequest[int8, int16]("sum", facet.BothWays)
	newSum = facet.NewRequest[int64, float64]("sum", facet.BothWays)

	oldPing = facet.NewMessage[int8]("ping", facet.ToServer)
	newPing = facet.NewMessage[int8]("ping", facet.BothWays, facet.Unreliable())
	newWink = facet.NewMessage[int8]("blink", facet.BothWays)
	newPoll = facet.NewRequest[int8, int8]("poll", facet.BothWays)

	oldRelease = schema.Must(schema.Share(oldCoins), oldTank.Entry(), oldCry.Entry(), oldSum.Entry(), oldPing.Entry())
	newRelease = schema.Must(schema.Share(newCoins, schema.Formerly("coins")), schema.Share(newAura),
		newTank.Entry(), newCry.Entry(), newSum.Entry(), newPing.Entry(), newWink.Entry(), newPoll.Entry())
)

func (l *lab) serveRelease(s *schema.Schema, cfg facet.Config) *peer {
	l.schema = s
	return l.serve(cfg)
}

// tryRelease returns a client that has connected, or has failed to.
func (l *lab) tryRelease(s *schema.Schema, version uint32, name string) *peer {
	l.schema = s
	p := l.offline(facet.Config{Version: version})
	require.NoError(l, p.BeginConnect(p.Dial, facet.Join{Name: name, Hello: []byte(name)}))
	l.until(func() bool { return p.Status() != facet.Connecting })
	return p
}

func TestSchemasMayDifferOnlyIfBothEndsHaveAVersion(t *testing.T) {
	for _, c := range []struct {
		server, oldest, client uint32
		schema                 *schema.Schema
		refusal                string
	}{
		{2, 0, 1, oldRelease, ""},
		{2, 1, 1, oldRelease, ""},
		{2, 0, 0, newRelease, ""},
		{0, 0, 1, newRelease, ""},
		{0, 0, 1, oldRelease, "only on the server"},
		{2, 0, 0, oldRelease, "only on the server"},
		{2, 2, 1, newRelease, "the client has version 1, and the server takes none below 2"},
		{2, 1, 0, newRelease, "the client has version 0"},
	} {
		inLab(t, func(l *lab) {
			var claimed uint32
			srv := l.serveRelease(newRelease, facet.Config{
				Version: c.server, OldestVersion: c.oldest,
				Accept: func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
					claimed = a.Version
					return facet.Admission{}, nil
				},
			})
			ann := l.tryRelease(c.schema, c.client, "ann")
			if c.refusal != "" {
				require.ErrorIs(l, ann.gone, facet.Mismatch, c)
				require.ErrorContains(l, ann.gone, c.refusal)
				return
			}
			require.NoError(l, ann.gone, c)
			require.Equal(l, c.client, claimed)
			require.Equal(l, c.client, srv.player(ann).Version())
		})
	}
	_, err := facet.New(nil, facet.Config{Version: 1, OldestVersion: 2})
	require.ErrorIs(t, err, facet.ErrMisuse)
}

func TestAClientThatCannotAdaptIsRefusedBeforeItTakesOver(t *testing.T) {
	for name, s := range map[string]*schema.Schema{
		"gold":  schema.Must(schema.Share(ecs.NewComponent[string]("gold"))),
		"vital": schema.Must(schema.Share(ecs.NewTag("vital"), schema.Required)),
	} {
		inLab(t, func(l *lab) {
			srv := l.serveRelease(newRelease, facet.Config{Version: 2, Accept: byHello, MaxPlayers: 2})
			ann := l.tryRelease(oldRelease, 1, "ann")
			for _, account := range []string{"ann", "bob"} {
				refused := l.tryRelease(s, 3, account)
				require.ErrorIs(l, refused.gone, facet.Mismatch)
				require.ErrorContains(l, refused.gone, name)
			}
			l.settle()
			require.Equal(l, []string{"join ann"}, srv.log)
			require.NoError(l, ann.gone)
			require.EqualValues(l, 2, srv.Stats().Refused.Joins)
			require.NoError(l, l.tryRelease(oldRelease, 1, "cy").gone, "the slot is free again")
		})
	}
}

// greetAsOld sends the hello of the old release, and does not answer.
func (l *lab) greetAsOld(account string) *raw {
	l.schema = oldRelease
	hello := helloFor(l.offline(facet.Config{}))
	hello.Version = 1
	hello.Value = []byte(account)
	r := l.dialRaw()
	r.send(hello.Append(nil))
	l.settle()
	return r.read()
}

func (r *raw) gotSchema() bool {
	return slices.ContainsFunc(r.stream, func(msg []byte) bool {
		_, ok := envelope.Sole(msg, envelope.Schema)
		return ok
	})
}

func TestOnlyAnAdmittedClientGetsTheSchemaAndItHoldsUpNobody(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serveRelease(newRelease, facet.Config{Version: 2, Accept: func(_ context.Context, a facet.Applicant) (facet.Admission, error) {
			if string(a.Hello) == "stranger" {
				return facet.Admission{}, facet.Refuse("no")
			}
			return facet.Admission{}, nil
		}})
		stranger := l.greetAsOld("stranger")
		require.Equal(l, facet.Refused, stranger.reason())
		require.False(l, stranger.gotSchema())

		slow, garbled := l.greetAsOld("slow"), l.greetAsOld("garbled")
		require.True(l, slow.gotSchema())
		garbled.send(packet(envelope.Adapted, []byte{9}))
		require.NoError(l, l.tryRelease(oldRelease, 1, "ann").gone)
		l.settle()
		require.Equal(l, facet.Malformed, garbled.reason())
		require.Zero(l, slow.reason())
		l.run(11 * time.Second)
		require.Equal(l, facet.LinkLost, slow.reason())
		require.Equal(l, []string{"join ann"}, srv.log)
	})
}

func TestAnOlderClientExchangesWhatBothEndsHave(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serveRelease(newRelease, facet.Config{Version: 2})
		old, fresh := l.tryRelease(oldRelease, 1, "old"), l.tryRelease(newRelease, 2, "fresh")
		var got []any
		newCry.Handle(srv.Net, func(_ *facet.Player, v newShout) { got = append(got, v) })
		newPing.Handle(srv.Net, func(_ *facet.Player, v int8) { got = append(got, v) })
		newSum.Handle(srv.Net, func(_ *facet.Player, q int64, reply func(float64, error)) { reply(float64(q*100), nil) })
		oldCry.Receive(old.Net, func(v oldShout) { got = append(got, v) })
		newWink.Receive(fresh.Net, func(v int8) { got = append(got, v) })
		oldTank.OnAppear(old.Net, func(e ecs.Entity) { got = append(got, get(oldCoins, old.View(), e)) })
		expect := func(err error, want ...any) {
			l.Helper()
			require.NoError(l, err)
			l.settle()
			require.Equal(l, want, got)
			got = nil
		}

		newCoins.Set(srv.World(), newTank.Spawn(srv.Net, nil), 12)
		expect(nil, int16(12))
		expect(oldCry.Send(old.Net, oldShout{"hi", 3}), newShout{Size: 3, Words: "hi"})
		expect(oldPing.Send(old.Net, 4), int8(4))
		expect(newCry.Broadcast(srv.Net, newShout{5, "ho", true}), oldShout{"ho", 5})
		expect(oldSum.Send(old.Net, 7, func(v int16, err error) { got = append(got, v, err) }), int16(700), nil)

		expect(newWink.Broadcast(srv.Net, 6), int8(6))
		expect(newWink.SendTo(srv.Net, old.Me().ID, 6))
		expect(newPing.Broadcast(srv.Net, 6))
		require.Zero(l, old.Stats().Refused.Direction, "a message that it takes only the other way is not sent")
		require.ErrorIs(l, newPoll.SendTo(srv.Net, srv.player(old), 1, nil), facet.ErrNotOnPeer)

		expect(newCry.Broadcast(srv.Net, newShout{Size: 1000}))
		require.ErrorIs(l, old.takeError(), client.ErrBadValue)
	})
}

func TestANewerClientIsToldWhatTheServerLacks(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serveRelease(oldRelease, facet.Config{Version: 1})
		ann := l.tryRelease(newRelease, 2, "ann")
		require.ErrorIs(l, newWink.Send(ann.Net, 1), facet.ErrNotOnPeer)
		require.ErrorIs(l, newPoll.Send(ann.Net, 1, nil), facet.ErrNotOnPeer)
		require.ErrorIs(l, newCry.Send(ann.Net, newShout{Size: 1000}), client.ErrBadValue)

		var got []any
		oldCry.Handle(srv.Net, func(_ *facet.Player, v oldShout) { got = append(got, v) })
		newSum.Receive(ann.Net, func(q int64, reply func(float64, error)) { reply(float64(q+1), nil) })
		require.NoError(l, newCry.Send(ann.Net, newShout{2, "hi", true}))
		require.NoError(l, oldSum.SendTo(srv.Net, srv.player(ann), 8, func(v int16, err error) { got = append(got, v, err) }))
		l.settle()
		require.Equal(l, []any{oldShout{"hi", 2}, int16(9), nil}, got)

		ann.Disconnect() // its own server has all of its schema
		newWink.Handle(ann.Net, func(_ *facet.Player, v int8) { got = []any{v} })
		l.settle()
		require.NoError(l, newWink.Send(ann.Net, 3))
		l.settle()
		require.Equal(l, []any{int8(3)}, got)
		require.EqualValues(l, 2, ann.player(ann).Version())
	})
}

func TestAnAdaptedClientKeepsItsViewWhenItResumes(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serveRelease(newRelease, facet.Config{Version: 2, ResumeGrace: time.Minute})
		e := newTank.Spawn(srv.Net, nil)
		ann := l.tryRelease(oldRelease, 1, "ann")
		held := ann.copyOf(srv, e)
		ann.Cut()
		newCoins.Set(srv.World(), e, 5)
		l.run(time.Second)
		require.Equal(l, []string{"connect", "link lost", "reconnect true"}, ann.log)
		require.Equal(l, held, ann.copyOf(srv, e))
		require.EqualValues(l, 5, get(oldCoins, ann.View(), held))
	})
}

func TestARedirectedClientAdaptsToEachServer(t *testing.T) {
	inLab(t, func(l *lab) {
		first := l.serveRelease(newRelease, facet.Config{Version: 2})
		l.schema = oldRelease
		second := l.offline(facet.Config{Version: 1, Dedicated: true})
		require.NoError(l, second.Listen(l.listener("second")))
		e := oldTank.Spawn(second.Net, nil)
		oldCoins.Set(second.World(), e, 3)
		var heard []oldShout
		oldCry.Handle(second.Net, func(_ *facet.Player, v oldShout) { heard = append(heard, v) })

		ann := l.tryRelease(oldRelease, 1, "ann")
		require.NoError(l, first.player(ann).Redirect(facet.Redirect{Addr: "second"}))
		l.run(time.Second)
		require.NoError(l, oldCry.Send(ann.Net, oldShout{"here", 1}))
		l.settle()
		require.EqualValues(l, 3, get(oldCoins, ann.View(), ann.copyOf(second, e)))
		require.Equal(l, []oldShout{{"here", 1}}, heard)
	})
}

func TestAWriteLeavesAloneWhatTheClientLacks(t *testing.T) {
	type (
		oldItem struct{ Count int8 }
		newItem struct{ Wear, Count int16 }
		oldPack struct {
			Hand  oldItem
			Items []oldItem
			Note  string
			Size  float32
		}
		newPack struct {
			Seal, Size float64
			Items      []newItem
			Hand       newItem
			Note       string
		}
	)
	older, newer := ecs.NewComponent[oldPack]("pack"), ecs.NewComponent[newPack]("pack")
	inLab(t, func(l *lab) {
		hidden := schema.Field("Seal", schema.To(filter.Only()))
		served := schema.Must(schema.Share(newAura), schema.Share(newer, schema.Reliable, schema.OwnerWritable, hidden))
		srv := l.serveRelease(served, facet.Config{Version: 2, ResumeGrace: time.Minute})
		ann := l.tryRelease(schema.Must(schema.Share(older, schema.Reliable, schema.OwnerWritable)), 1, "ann")
		facet.Validate(srv.Net, newer, func(w facet.Write[newPack]) (newPack, error) {
			if w.New.Note == "rude" {
				return w.New, facet.Refuse("no")
			}
			return w.New, nil
		})
		want := newPack{Seal: 9, Size: 0.1, Items: []newItem{{1, 2}}, Hand: newItem{3, 4}}
		e := srv.World().Spawn()
		newer.Set(srv.World(), e, want)
		require.NoError(l, srv.Server().SetNetworked(e, filter.All))
		require.NoError(l, srv.Server().SetOwner(e, ann.Me().ID))
		l.settle()
		write := func(change func(*oldPack)) oldPack {
			l.Helper()
			change(older.Mut(ann.View(), ann.copyOf(srv, e)))
			l.settle()
			require.Equal(l, want, get(newer, srv.World(), e))
			return get(older, ann.View(), ann.copyOf(srv, e))
		}

		want.Hand.Count = 5
		write(func(p *oldPack) { p.Hand.Count = 5 })
		newer.Mut(srv.World(), e).Hand.Wear = 8
		l.settle()
		want.Hand = newItem{8, 6}
		want.Note = "kind"
		write(func(p *oldPack) {
			p.Hand.Count = 6
			p.Note = "kind"
		})
		ann.Cut() // a full state brings the unknown fields too
		l.run(time.Second)
		want.Hand.Count = 7
		write(func(p *oldPack) { p.Hand.Count = 7 })
		require.Equal(l, "kind", write(func(p *oldPack) { p.Note = "rude" }).Note)
		require.Equal(l, []oldItem{{2}}, write(func(p *oldPack) { p.Items[0].Count = 7 }).Items)
		require.ErrorIs(l, ann.takeError(), facet.ErrNotOnPeer)
	})
}

func TestBadEarlierNamesAreRefused(t *testing.T) {
	for text, entry := range map[string]schema.Entry{
		"an earlier name is empty": facet.NewKind("a").Formerly("").Entry(),
		"has no exported field":    facet.NewMessage[newShout]("a", facet.ToServer, facet.FieldFormerly("Nope", "Text")).Entry(),
		"is still a field":         facet.NewMessage[newShout]("a", facet.ToServer, facet.FieldFormerly("Words", "Size")).Entry(),
		"which also names":         facet.NewMessage[int8]("a", facet.ToServer, facet.Formerly("blink")).Entry(),
	} {
		_, err := schema.New(entry, newWink.Entry())
		require.ErrorContains(t, err, text)
	}
}
