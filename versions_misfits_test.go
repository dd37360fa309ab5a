package facet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

type (
	narrowPurse struct{ Coins, Pin int8 }
	widePurse   struct{ Gems, Pin, Coins int32 }
)

var narrow, wide = ecs.NewComponent[narrowPurse]("purse"), ecs.NewComponent[widePurse]("purse")

// everyWayToShare has each mode, with and without deltas and pieces.
var everyWayToShare = map[string][]schema.Option{
	"reliable":        {schema.Reliable},
	"acked":           {schema.Acked},
	"unreliable":      {schema.Unreliable},
	"reliable deltas": {schema.Reliable, schema.Delta},
	"acked deltas":    {schema.Acked, schema.Delta},
	"a hidden field":  {schema.Acked, schema.Delta, schema.Field("Pin", schema.To(filter.Owner))},
	"reliable diffs":  {schema.Reliable, schema.Diff},
	"acked diffs":     {schema.Acked, schema.Diff, schema.Field("Pin", schema.To(filter.Owner))},
	"writable":        {schema.Reliable, schema.OwnerWritable, schema.Field("Pin", schema.To(filter.Owner))},
}

// servePurse starts a server of version 2 with one entity, and returns the schema of version 1.
func (l *lab) servePurse(options []schema.Option, v widePurse) (srv *peer, e ecs.Entity, older *schema.Schema) {
	served := schema.Must(schema.Share(wide, options...), schema.Share(score, schema.Reliable), schema.Share(newAura, schema.Acked, schema.Diff))
	srv = l.serveRelease(served, facet.Config{Version: 2, ResumeGrace: time.Minute})
	e = srv.spawn(nil)
	wide.Set(srv.World(), e, v)
	return srv, e, schema.Must(schema.Share(narrow, schema.Reliable, schema.OwnerWritable), schema.Share(score))
}

func TestAValueThatDoesNotFitIsAllThatIsLost(t *testing.T) {
	for name, options := range everyWayToShare {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				srv, e, older := l.servePurse(options, widePurse{Coins: 1000})
				ann := l.tryRelease(older, 1, "ann")
				require.NoError(l, srv.Server().SetOwner(e, ann.Me().ID))
				for coins := range int8(3) {
					l.settle()
					require.EqualValues(l, 1, get(score, ann.View(), ann.copyOf(srv, e)))
					require.NotEmpty(l, ann.errs)
					newAura.Set(srv.World(), e, fmt.Sprint("only the server has this text, and edits its end: ", coins))
					wide.Set(srv.World(), e, widePurse{Gems: 1 << 20, Pin: 7, Coins: int32(coins)})
					l.settle()
					require.Equal(l, narrowPurse{coins, 7}, get(narrow, ann.View(), ann.copyOf(srv, e)))
					for _, err := range ann.errs {
						require.ErrorIs(l, err, client.ErrBadValue)
					}
					ann.errs = nil

					wide.Mut(srv.World(), e).Coins = 1000
					switch coins {
					case 0:
						l.settle()
						ann.View().Delete(ann.copyOf(srv, e))
						score.Set(srv.World(), e, 2) // a change brings the copy back
						l.settle()
						score.Set(srv.World(), e, 1)
					case 1:
						ann.Cut()
						l.run(time.Second)
					}
				}
			})
		})
	}
}

func TestACopyThatIsDeletedWhileTheClientAdaptsReturnsWhole(t *testing.T) {
	for name, options := range everyWayToShare {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				srv, e, older := l.servePurse(options, widePurse{Coins: 5, Pin: 7})
				ann := l.tryRelease(older, 1, "ann")
				require.NoError(l, srv.Server().SetOwner(e, ann.Me().ID))
				require.NoError(l, ann.Simulate(transport.Conditions{Latency: 2 * step}))
				for wait := range 16 {
					score.Set(srv.World(), e, int32(wait)) // a change brings the copy back
					l.run(5 * time.Second)
					require.Equal(l, narrowPurse{5, 7}, get(narrow, ann.View(), ann.copyOf(srv, e)), wait)
					ann.Cut()
					l.run(time.Duration(wait) * step)
					ann.View().Delete(ann.copyOf(srv, e))
					for range 30 {
						l.step()
						if v, ok := narrow.Get(ann.View(), ann.copyOf(srv, e)); ok {
							require.EqualValues(l, 5, v.Coins, wait)
						}
					}
				}
			})
		})
	}
}

func TestAWriteThatTheServerHasClosedIsUndone(t *testing.T) {
	for name, options := range map[string][]schema.Option{
		"the component": {schema.Reliable},
		"the field":     {schema.Reliable, schema.Field("Pin", schema.OwnerWritable)},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				srv, e, older := l.servePurse(options, widePurse{Coins: 5})
				ann := l.tryRelease(older, 1, "ann")
				require.NoError(l, srv.Server().SetOwner(e, ann.Me().ID))
				wide.Mut(srv.World(), e).Coins = 6
				l.settle()
				require.Empty(l, ann.errs)
				narrow.Mut(ann.View(), ann.copyOf(srv, e)).Coins = 99
				l.settle()
				require.Equal(l, narrowPurse{Coins: 6}, get(narrow, ann.View(), ann.copyOf(srv, e)))
				require.ErrorIs(l, ann.takeError(), facet.ErrNotOnPeer)
				require.Zero(l, srv.Stats().Refused)
			})
		})
	}
}

func TestAReplyThatDoesNotFitIsABadValue(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serveRelease(newRelease, facet.Config{Version: 2})
		ann := l.tryRelease(oldRelease, 1, "ann")
		newSum.Handle(srv.Net, func(_ *facet.Player, _ int64, reply func(float64, error)) { reply(2.5, nil) })
		var got error
		require.NoError(l, oldSum.Send(ann.Net, 1, func(_ int16, err error) { got = err }))
		l.settle()
		require.ErrorIs(l, got, client.ErrBadValue)
	})
}
