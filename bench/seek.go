package main

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/internal/dev/bench/measure"
	"github.com/facet/facet/internal/dev/bench/workload"
	recordings "github.com/facet/facet/replay" // this package has a replay of its own
	"github.com/facet/facet/schema"
)

// seekRatio returns the time to open a recording of one player of zones and seek to its end, for
// one that is ten times as long as another.
func seekRatio() (float64, error) {
	const shortTicks, rounds = 200, 101
	game, err := workload.NewGame(workload.Zones)
	if err != nil {
		return 0, err
	}
	short, long := &take{ticks: shortTicks}, &take{ticks: 10 * shortTicks}
	if err := recordTakes(game, short, long); err != nil {
		return 0, err
	}
	for range rounds {
		if err := errors.Join(short.seek(game.Schema), long.seek(game.Schema)); err != nil {
			return 0, err
		}
	}
	return measure.Median(long.seconds) / measure.Median(short.seconds), nil
}

// A take is a recording of a game's first ticks.
type take struct {
	ticks    int
	file     bytes.Buffer
	recorder *recordings.Recorder
	end      workload.Checksum
	seconds  []float64
}

// recordTakes records player 0 at 20 Hz. The takes ascend by length.
func recordTakes(game *workload.Game, takes ...*take) (err error) {
	for _, t := range takes {
		if t.recorder, err = recordings.NewRecorder(&t.file, game.Server.GenerateHandshake()); err != nil {
			return err
		}
	}
	for tick := 1; len(takes) > 0; tick++ {
		game.Write()
		game.Collect(func(buf []byte) {
			for _, t := range takes {
				game.Note(t.recorder.AddAt(time.Duration(tick)*time.Second/20, buf))
			}
		})
		if t := takes[0]; tick == t.ticks {
			game.Note(t.recorder.Close())
			t.end = game.Visible(0)
			takes = takes[1:]
		}
	}
	return game.Err()
}

// seek times one seek to the end, and checks where it arrived.
func (t *take) seek(s *schema.Schema) error {
	world := ecs.NewWorld()
	viewer := client.New(world, s, client.Config{})
	began := time.Now()
	recording, err := recordings.Read(bytes.NewReader(t.file.Bytes()), int64(t.file.Len()))
	if err != nil {
		return err
	}
	playback, err := recording.Play(viewer)
	if err != nil {
		return err
	}
	if err := playback.Seek(recording.Duration()); err != nil {
		return err
	}
	t.seconds = append(t.seconds, time.Since(began).Seconds())
	if got := workload.Sum(world); got != t.end {
		return fmt.Errorf("a seek to tick %d gave %v, not %v", t.ticks, got, t.end)
	}
	return nil
}
