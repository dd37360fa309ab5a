package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/report"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/schema"
)

// laterPosition is the workloads' position with a field added and a number widened.
type laterPosition struct {
	X         float64
	Y, Z, Yaw float32
}

const adaptedOverSame = 4

// runVersions measures what it costs to play with another version's schema.
func runVersions(_ context.Context, opts options, out *report.Report) error {
	applying, serving := make([]float64, opts.rounds), make([]float64, opts.rounds)
	for i := range opts.rounds {
		var err error
		if applying[i], err = applyAdaptedOverSame(); err != nil {
			return err
		}
		if serving[i], err = serverMixedOverSame(); err != nil {
			return err
		}
	}
	out.Target("apply_adapted_over_same", measure.Median(applying), adaptedOverSame)
	out.Target("server_mixed_over_same", measure.Median(serving), mixedOverSame)
	return nil
}

// applyAdaptedOverSame gives the buffers of the apply workload to a client of the server's schema, and then to one
// of a later schema.
func applyAdaptedOverSame() (float64, error) {
	game, err := workload.NewGame(workload.Apply)
	if err != nil {
		return 0, err
	}
	var buffers [][]byte
	for range 1 + measure.Warmup + measure.Ticks {
		game.Write()
		game.Collect(func(buf []byte) { buffers = append(buffers, bytes.Clone(buf)) })
	}
	applyAll := func(c *client.Client) float64 {
		rest := buffers
		tick := func() float64 {
			game.Note(c.Apply(rest[0]))
			rest = rest[1:]
			return 0
		}
		measure.Run(1+measure.Warmup, tick)
		runtime.GC()
		return measure.Run(measure.Ticks, tick).Micros
	}

	later, view := ecs.NewComponent[laterPosition]("position"), ecs.NewWorld()
	adapted := client.New(view, schema.Must(schema.Share(later), schema.Share(workload.Health)), client.Config{})
	game.Note(adapted.AdaptTo(game.Server.GenerateHandshake()))
	same := applyAll(client.New(ecs.NewWorld(), game.Schema, client.Config{}))
	ratio := applyAll(adapted) / same

	for _, e := range game.Entities {
		theirs, _ := workload.Position.Get(game.World, e)
		copied, _ := adapted.GetClientEntity(globalid.Ref(e))
		if ours, _ := later.Get(view, copied); ours != (laterPosition{X: float64(theirs.X), Y: theirs.Y, Z: theirs.Z}) {
			return 0, errors.Join(game.Err(), fmt.Errorf("the adapted client holds %v, but the server has %v", ours, theirs))
		}
	}
	return ratio, game.Err()
}
