package facet_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/facettest"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/pairs"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

var (
	hull     = ecs.NewComponent[int32]("hull")
	course   = ecs.NewComponent[[2]int32]("course")
	berth    = ecs.NewComponent[[2]int32]("berth")
	wake     = ecs.NewComponent[int32]("wake")
	shipName = ecs.NewComponent[string]("ship name")
	cannon   = ecs.NewComponent[rifle]("cannon")
	afloat   = ecs.NewTag("afloat")
	escorts  = pairs.NewRelation[int32]("escorts")
	ship     = facet.NewKind("ship", hull, course, berth, shipName, cannon, afloat)
	rammed   = facet.NewMessage[globalid.Ref]("rammed", facet.ToClients)

	fleetSchema = schema.Must(
		schema.Share(hull, schema.Reliable), schema.Share(course, schema.Reliable, schema.Delta),
		schema.Share(berth, schema.Acked, schema.Delta), schema.Share(wake, schema.Unreliable),
		schema.Share(shipName, schema.Once), schema.Share(afloat, schema.Reliable),
		schema.Share(cannon, schema.Acked, schema.OwnerWritable, schema.Field("Ammo", schema.To(filter.Owner))),
		schema.Share(escorts, schema.Reliable), schema.Share(pairs.ChildOf, schema.Reliable), ship.Entry(), rammed.Entry(),
	)
)

// fleet is a game whose client owns flagship. That and tender escort each other.
type fleet struct {
	*testing.T
	*facettest.Game
	world            *ecs.World
	ann              *facettest.Client
	flagship, tender ecs.Entity
	built            int // runs of the kind's factory
}

func inFleet(t *testing.T, test func(f *fleet)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fleet{T: t, Game: facettest.New(t, fleetSchema, facet.Config{IdleTimeout: 3 * time.Second, ResumeGrace: time.Minute})}
		f.world = f.Server.World()
		f.ann = f.Join("ann", func(n *facet.Net) { ship.OnAppear(n, func(ecs.Entity) { f.built++ }) })
		f.flagship = f.launch("flagship")
		f.tender = f.launch("tender")
		escorts.Set(f.world, f.flagship, f.tender, 1)
		escorts.Set(f.world, f.tender, f.flagship, 2)
		escorts.Set(f.world, f.flagship, f.flagship, 3)
		f.rest()
		f.built = 0
		test(f)
	})
}

func (f *fleet) launch(name string) ecs.Entity {
	e := ship.Spawn(f.Server, f.ann.Player())
	hull.Set(f.world, e, 100)
	course.Set(f.world, e, [2]int32{1, 2})
	berth.Set(f.world, e, [2]int32{3, 4})
	shipName.Set(f.world, e, name)
	cannon.Set(f.world, e, rifle{Aim: 5, Ammo: 6})
	return e
}

// rest plays until the server has nothing more to send.
func (f *fleet) rest() {
	f.Converge()
	f.Advance(time.Second)
}

func (f *fleet) deleteCopy(e ecs.Entity) { require.True(f, f.ann.View().Delete(f.ann.Copy(e))) }

func (f *fleet) damage(e ecs.Entity) { *hull.Mut(f.world, e)-- }

func TestADeletedCopyReturnsWholeWithAnyChange(t *testing.T) {
	for name, change := range map[string]func(f *fleet){
		"reliable":     func(f *fleet) { f.damage(f.flagship) },
		"delta":        func(f *fleet) { course.Mut(f.world, f.flagship)[0]++ },
		"acked delta":  func(f *fleet) { berth.Mut(f.world, f.flagship)[0]++ },
		"hidden field": func(f *fleet) { cannon.Mut(f.world, f.flagship).Ammo++ },
		"addition":     func(f *fleet) { wake.Set(f.world, f.flagship, 1) },
		"removal":      func(f *fleet) { afloat.Remove(f.world, f.flagship) },
		"pair from it": func(f *fleet) { escorts.Remove(f.world, f.flagship, f.tender) },
		"pair to it":   func(f *fleet) { escorts.Set(f.world, f.tender, f.flagship, 9) },
		"handover":     func(f *fleet) { require.NoError(f, f.Server.Server().SetOwner(f.flagship, 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			inFleet(t, func(f *fleet) {
				resent := 0
				client.OnChanged(f.ann.Client(), shipName, func(_ ecs.Entity, name string) {
					if name == "tender" {
						resent++
					}
				})
				f.deleteCopy(f.flagship)
				f.Advance(time.Second)
				require.Zero(f, f.ann.Copy(f.flagship))
				require.Equal(f, 1, f.ann.View().Len())

				change(f)
				f.rest()
				got, _ := shipName.Get(f.ann.View(), f.ann.Copy(f.flagship))
				require.Equal(f, "flagship", got)
				require.Equal(f, 1, f.built)
				require.Zero(f, resent, "a full state came")

				course.Mut(f.world, f.flagship)[1]++
				berth.Mut(f.world, f.flagship)[1]++
				f.Converge()
			})
		})
	}
}

func TestADeletedCopyReturnsWithItsNextUnreliableValue(t *testing.T) {
	inFleet(t, func(f *fleet) {
		wake.Set(f.world, f.flagship, 1)
		f.rest()
		f.deleteCopy(f.flagship)
		wake.Set(f.world, f.flagship, 2)
		f.Converge()
	})
}

func TestAReturningCopyHasTheServersValuesAndEachHookRunsOnce(t *testing.T) {
	inFleet(t, func(f *fleet) {
		var heard []any
		c, view, old := f.ann.Client(), f.ann.View(), f.ann.Copy(f.flagship)
		c.OnAdded(func(ecs.Entity) { heard = append(heard, "added") })
		client.OnChanged(c, hull, func(_ ecs.Entity, v int32) { heard = append(heard, v) })
		c.OnOwnerChanged(func(_ ecs.Entity, owns bool) { heard = append(heard, owns) })
		course.Set(view, old, [2]int32{-1, -1})
		afloat.Remove(view, old)
		escorts.Remove(view, old, old)
		f.deleteCopy(f.flagship)
		f.damage(f.flagship)
		f.Converge()
		require.Equal(f, []any{"added", int32(99), true}, heard)
		require.False(f, view.Alive(old))
	})
}

func TestAReturnedCopyCanBeWritten(t *testing.T) {
	inFleet(t, func(f *fleet) {
		f.deleteCopy(f.flagship)
		f.damage(f.flagship)
		f.rest()
		cannon.Mut(f.ann.View(), f.ann.Copy(f.flagship)).Aim = 7
		f.rest()
		got, _ := cannon.Get(f.world, f.flagship)
		require.Equal(f, rifle{Aim: 7, Ammo: 6}, got)
	})
}

func TestCopiesDeletedByACascadeReturnTogether(t *testing.T) {
	inFleet(t, func(f *fleet) {
		boat := f.launch("boat")
		pairs.ChildOf.Add(f.world, boat, f.flagship)
		for _, changed := range []ecs.Entity{f.flagship, boat} {
			f.rest()
			f.deleteCopy(f.flagship)
			require.Zero(f, f.ann.Copy(boat))
			f.damage(changed)
			f.Converge()
		}
	})
}

func TestACopyThatIsDeletedInAFrameMissesNoneOfIt(t *testing.T) {
	for name, deleteOn := range map[string]func(f *fleet, remove func(ecs.Entity)) (cancel func()){
		"removal hook": func(f *fleet, remove func(ecs.Entity)) func() { return f.ann.Client().OnRemoved(afloat, remove) },
		"observer": func(f *fleet, remove func(ecs.Entity)) func() {
			return course.OnSet(f.ann.View(), func(e ecs.Entity, _ [2]int32) { remove(e) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			inFleet(t, func(f *fleet) {
				cancel := deleteOn(f, func(e ecs.Entity) { f.ann.View().Delete(e) })
				afloat.Remove(f.world, f.flagship)
				course.Mut(f.world, f.flagship)[0]++
				f.damage(f.flagship)
				f.Advance(time.Second)
				require.Zero(f, f.ann.Copy(f.flagship))
				cancel()
				berth.Mut(f.world, f.flagship)[0]++
				f.Converge()
			})
		})
	}
}

func TestADeletedCopyStaysAwayIfTheServersEntityGoes(t *testing.T) {
	inFleet(t, func(f *fleet) {
		f.deleteCopy(f.flagship)
		f.damage(f.flagship)
		f.world.Delete(f.flagship)
		f.launch("at the same index")
		f.Converge()
		require.Equal(f, 1, f.built)
	})
}

func TestAReturningCopyLacksThePairsThatWentMeanwhile(t *testing.T) {
	inFleet(t, func(f *fleet) {
		f.deleteCopy(f.flagship)
		escorts.Remove(f.world, f.tender, f.flagship)
		f.Advance(time.Second)
		f.damage(f.flagship)
		f.Converge()
	})
}

func TestAMessageResolvesADeletedCopyOnceItHasReturned(t *testing.T) {
	inFleet(t, func(f *fleet) {
		var resolved []bool
		rammed.Receive(f.ann.Net, func(r globalid.Ref) {
			_, ok := f.ann.ViewEntity(r)
			resolved = append(resolved, ok)
		})
		f.deleteCopy(f.flagship)
		require.NoError(f, rammed.Broadcast(f.Server, f.Server.Ref(f.world, f.flagship)))
		f.Advance(time.Second)
		f.damage(f.flagship)
		require.NoError(f, rammed.Broadcast(f.Server, f.Server.Ref(f.world, f.flagship)))
		f.Advance(time.Second)
		require.Equal(f, []bool{false, true}, resolved)
	})
}

// resume cuts the client off until it is suspended, and lets it back.
func (f *fleet) resume() {
	require.NoError(f, f.ann.Simulate(transport.Conditions{Loss: 1}))
	f.Advance(4 * time.Second)
	require.True(f, f.ann.Player().IsSuspended())
	require.NoError(f, f.ann.Simulate(transport.Conditions{}))
	f.Advance(15 * time.Second)
}

func TestADeletedCopyReturnsWithAResume(t *testing.T) {
	inFleet(t, func(f *fleet) {
		f.deleteCopy(f.flagship)
		f.resume()
		f.Converge()
		require.Equal(f, 1, f.built)
	})
}

func TestAReturningCopyIsResolvedAgain(t *testing.T) {
	inFleet(t, func(f *fleet) {
		level := map[string]ecs.Entity{"wreck": f.ann.View().Spawn()}
		client.HandleCustom(f.ann.Client(), shipName, func(name string) (ecs.Entity, bool) { return level[name], true })
		wreck := f.launch("wreck")
		require.NoError(f, f.Server.Server().SetCustom(wreck, globalid.By(shipName)))
		f.rest()

		f.deleteCopy(wreck)
		level["wreck"] = f.ann.View().Spawn()
		f.damage(wreck)
		f.rest()
		require.Equal(f, level["wreck"], f.ann.Copy(wreck))

		// The resolver goes on naming the deleted entity, so one is made.
		for _, bringBack := range []func(){func() { f.damage(wreck) }, f.resume} {
			f.deleteCopy(wreck)
			bringBack()
			f.rest()
		}
	})
}

func TestDeletingACopyAgainAndAgainTakesNoMoreIndexes(t *testing.T) {
	inFleet(t, func(f *fleet) {
		for range 50 {
			f.deleteCopy(f.flagship)
			f.damage(f.flagship)
			f.Converge()
		}
		require.Less(f, uint32(f.ann.View().Spawn()), uint32(5))
	})
}

func TestAnUnregisteredCopyDoesNotReturn(t *testing.T) {
	inFleet(t, func(f *fleet) {
		e := f.ann.Copy(f.flagship)
		f.ann.Client().UnregisterEntity(e)
		f.ann.View().Delete(e)
		f.damage(f.flagship)
		f.Advance(time.Second)
		require.Equal(f, 1, f.ann.View().Len())
	})
}

func TestARemovedComponentReturnsWithItsNextChange(t *testing.T) {
	inFleet(t, func(f *fleet) {
		view, e := f.ann.View(), f.ann.Copy(f.flagship)
		hull.Remove(view, e)
		course.Remove(view, e)
		cannon.Remove(view, e)
		f.damage(f.flagship)
		course.Mut(f.world, f.flagship)[0]++
		cannon.Mut(f.world, f.flagship).Aim++
		f.Converge()
	})
}
