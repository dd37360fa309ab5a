// Ball has a bot dribble over a link with a 150 ms round trip. The bot predicts its runner and the ball
// together, so each kick shows at once. It prints how far the ball went, and how often it was corrected.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/transport"
)

func main() {
	if err := run(5*time.Second, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(length time.Duration, out io.Writer) error {
	game, err := facet.New(Schema, facet.Config{Name: "bot"})
	if err != nil {
		return err
	}
	defer game.Close()
	if err := game.Simulate(transport.Conditions{Latency: 75 * time.Millisecond}); err != nil {
		return err
	}
	if err := drive(game); err != nil {
		return err
	}
	drawn, err := predict.Smooth(game, Position)
	if err != nil {
		return err
	}
	rules(game)

	const frame = time.Second / 60
	frames := time.NewTicker(frame)
	defer frames.Stop()
	var runner, ball Vec
	for range length / frame {
		<-frames.C
		if err := game.Update(frame); err != nil {
			return err
		}
		for e, at := range drawn.All() { // a real game would draw them here
			if Ball.Tag().Has(game.View(), e) {
				ball = at
			} else {
				runner = at
			}
		}
		if err := Stick.Set(game, runner.to(ball).capped()); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(out, "the ball is at %.0f, after %d corrections\n", ball.X, game.Stats().Corrections)
	return err
}
