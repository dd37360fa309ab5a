package cluster_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/cluster"
	"github.com/facet/facet/schema"
)

func TestAnOlderClientIsMatchedByItsVersionAndPlaysThroughAGateway(t *testing.T) {
	inCell(t, func(cell *testCell) {
		cell.game.Version = 2
		cell.serve(cluster.ServerConfig{Match: func(_ context.Context, a facet.Applicant) (cluster.Rule, error) {
			return cluster.Rule{Pool: fmt.Sprint("v", a.Version)}, nil
		}})
		n, err := facet.New(schema.Must(schema.Share(label, schema.Reliable)), facet.Config{Version: 1})
		require.NoError(cell, err)
		defer n.Close()
		require.NoError(cell, n.Connect(cell.ctx, cell.door.Dial, facet.Join{}))
		var rooms []string
		for _, room := range label.All(n.View()) {
			rooms = append(rooms, room)
		}
		require.Equal(cell, []string{"v1-1"}, rooms)
	})
}
