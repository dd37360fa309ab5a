package facet

import (
	"fmt"
	"reflect"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/access"
	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/session/serverside"
)

// Write is a player's change to a component that the schema makes writable.
type Write[T any] struct {
	From   *Player
	Entity ecs.Entity
	// New is Old with the fields that the player wrote. It holds no NaN or infinity that they brought.
	Old, New T
}

// Validate runs fn on the server for each write that the schema allows to c. It returns the value to
// keep, or an error to drop the write. Either way the writer's copy ends as the server's, and after an
// error or Old it is put right at once, even if the player has gone on writing. Several
// functions run in turn, each on the last one's result; with none, every allowed write is kept.
//
// A copy that is put right is Set in View: watch it with the component's OnSet, not client.OnChanged.
func Validate[T any](n *Net, c ecs.Component[T], fn func(w Write[T]) (T, error)) (cancel func()) {
	if fn == nil {
		return func() {}
	}
	def := store.KeyOf(c).Def
	if entry := access.Of[access.Server](n.replicator).Catalog().Find(def); entry == nil || !entry.Writable() {
		n.report(fmt.Errorf("%w: Validate of %q, which the schema does not make writable", ErrMisuse, c.Name()))
	}
	return n.server.Validate(def, func(from *serverside.Player, e ecs.Entity, v reflect.Value) error {
		old, _ := c.Get(n.cfg.World, e)
		proposed := v.Addr().Interface().(*T)
		kept, err := fn(Write[T]{n.players[from.ID], e, old, *proposed})
		*proposed = kept
		return err
	})
}
