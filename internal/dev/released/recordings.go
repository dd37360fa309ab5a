//go:build !js

package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/facet/facet"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/replay"
)

// tape is a recording under way, and the scenes that playing it must pass through.
type tape struct {
	path     string
	recorder *replay.Recorder
	census   census
	scenes   []string
}

// studio records a world and one of its players.
type studio []*tape

func record(n *facet.Net, p filter.Player, dir string) studio {
	world := &tape{path: filepath.Join(dir, "world"), census: census{n, n.World(), 0}}
	world.recorder = must(replay.RecordWorld(world.path+".facet", n))
	player := &tape{path: filepath.Join(dir, "player"), census: census{n, n.World(), p}}
	player.recorder = must(replay.RecordPlayer(player.path+".facet", n, p))
	return studio{world, player}
}

func (s studio) noteScene() {
	for _, t := range s {
		t.scenes = append(t.scenes, t.census.values())
	}
}

func (s studio) close() {
	for _, t := range s {
		check(t.recorder.Close())
		check(os.WriteFile(t.path+".json", must(json.Marshal(t.scenes)), 0o600))
	}
}

// watch plays the recordings in dir.
func watch(dir string) {
	watchTape(filepath.Join(dir, "world"))
	watchTape(filepath.Join(dir, "player"))
}

// watchTape plays a recording frame by frame through its scenes, and then seeks to its two ends.
func watchTape(path string) {
	var scenes []string
	check(json.Unmarshal(must(os.ReadFile(path+".json")), &scenes))
	expect("there are scenes", len(scenes) > 0, true)
	recording := must(replay.Open(path + ".facet"))
	check(recording.Err())
	viewer := must(facet.New(gameSchema, facet.Config{}))
	playback := must(recording.Play(viewer.Client()))
	view := census{net: viewer, world: viewer.View()}

	for _, scene := range scenes {
		for view.values() != scene {
			if err := playback.Next(); err != nil {
				log.Fatalf("%v before %v", err, &comparison{"in " + path, view.values(), scene})
			}
		}
	}
	var err error
	for err == nil {
		err = playback.Next()
	}
	expect("the recording ends properly", errors.Is(err, io.EOF), true)

	end := view.values()
	check(playback.Seek(0))
	check(playback.Seek(recording.Duration()))
	if got := view.values(); got != end {
		log.Fatal(&comparison{"after a seek in " + path, got, end})
	}
	check(recording.Close())
}
