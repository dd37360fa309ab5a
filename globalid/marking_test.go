package globalid_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/server"
)

func TestTheCustomMarkerIdentifiesAnEntity(t *testing.T) {
	r, a, e, own := game(t)
	client.HandleCustom(a.Client, x, func(int32) (ecs.Entity, bool) { return own, true })
	server.Custom.Set(r.World, e, globalid.By(x))
	r.Tick()
	require.Equal(t, own, a.Copy(e))
}
