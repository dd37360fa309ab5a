package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/rig"
	"github.com/facet/facet/schema"
)

func TestAPairWrittenThroughMutIsSent(t *testing.T) {
	r := rig.New(t, schema.Share(rig.Likes, schema.Reliable))
	a, e, target := r.Join(), r.Spawn(nil), r.Spawn(nil)
	require.Nil(t, rig.Likes.Mut(r.World, e, target))
	rig.Likes.Set(r.World, e, target, 1)
	r.Tick()
	*rig.Likes.Mut(r.World, e, target) = 2
	r.Tick()
	got, _ := rig.Likes.Get(a.World, a.Copy(e), a.Copy(target))
	require.EqualValues(t, 2, got)
}
