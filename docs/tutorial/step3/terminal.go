package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/facet/facet"
)

const ctrlC = 3

var (
	keys  = make(chan byte, 16) // pressed, and not yet handled
	shown string                // what is on the screen
)

// readKeys starts to collect key presses, and closes the game at q. Call restore before the program ends.
func readKeys(game *facet.Net) (restore func()) {
	// In raw mode a key arrives at once, with no Enter after it.
	stdin := int(os.Stdin.Fd())
	saved, err := term.MakeRaw(stdin)
	go func() {
		in := bufio.NewReader(os.Stdin)
		for key, err := in.ReadByte(); err == nil; key, err = in.ReadByte() {
			if key == 'q' || key == ctrlC {
				_ = game.Post(game.Close) // another goroutine reaches the game only through Post
			}
			select {
			case keys <- key:
			default: // the game is not reading keys just now
			}
		}
	}()
	if err != nil {
		return func() {} // the input is a file or a pipe, which has no modes
	}
	return func() { _ = term.Restore(stdin, saved) }
}

// nextKey returns a key that was pressed, or 0. It never waits.
func nextKey() byte {
	select {
	case key := <-keys:
		return key
	default:
		return 0
	}
}

// show writes text over the text that it wrote last.
func show(text string) {
	if text == shown {
		return
	}
	const lineUp, eraseBelow = "\x1b[A", "\x1b[J"
	back := strings.Repeat(lineUp, strings.Count(shown, "\n"))
	fmt.Print(back, eraseBelow, strings.ReplaceAll(text, "\n", "\r\n"))
	shown = text
}
