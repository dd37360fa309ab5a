package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/facet/facet/schemaless"
)

func watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch ADDRESS",
		Short: "Show a server's world as it changes",
		Long: `Watch joins a server and shows its world. On a terminal it redraws the screen.
Into a pipe, or with --json, it prints a line for each change.`,
		Example: `  facet watch localhost --fingerprint HASH
  facet watch game.example.com:40000 --room arena --hello ticket.txt
  facet watch localhost --fingerprint HASH --json --time 10s | jq 'select(.op == "spawn")'`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	j := newJoiner(cmd, 0)
	json := cmd.Flags().Bool("json", false, "print each change as a line of JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if file, ok := cmd.OutOrStdout().(*os.File); ok && !*json && term.IsTerminal(int(file.Fd())) {
			return j.follow(cmd.Context(), onScreen(file))
		}
		lines := newJournal(cmd.OutOrStdout(), *json)
		began := time.Now()
		return j.follow(cmd.Context(), func(s *schemaless.Session, _ []byte, _ bool) error {
			return lines.print(time.Since(began), s.View())
		})
	}
	return cmd
}

const redrawEvery = 200 * time.Millisecond

func onScreen(terminal *os.File) visitor {
	var drawn time.Time
	return func(s *schemaless.Session, _ []byte, first bool) error {
		if !first {
			return nil
		}
		s.OnTick(func() {
			if time.Since(drawn) < redrawEvery {
				return
			}
			_, height, err := term.GetSize(int(terminal.Fd()))
			drawn = time.Now()
			if err != nil || height == 0 {
				height = 24
			}
			draw(terminal, screen(s, height-1))
		})
		return nil
	}
}

// screen returns the players and as many entities as fit.
func screen(s *schemaless.Session, height int) []string {
	view := s.View()
	var names []string
	for _, m := range s.Roster() {
		names = append(names, m.Name)
	}
	lines := []string{
		fmt.Sprintf("tick %d, %d entities, round trip %v", view.Tick(), view.Len(), s.Link().RTT.Round(10*time.Microsecond)),
		"players: " + asJSON(names),
	}
	left := view.Len()
	for e := range view.Entities() {
		if len(lines) >= height-1 && left > 1 {
			return append(lines, fmt.Sprintf("and %d more", left))
		}
		words := []string{fmt.Sprintf("%-8v", e.Ref)}
		for _, v := range e.Values {
			words = append(words, describe(v))
		}
		lines = append(lines, strings.Join(words, " "))
		left--
	}
	return lines
}

// draw replaces the screen with lines. It has the terminal cut long ones, since only the terminal knows
// how wide each character is.
func draw(terminal io.Writer, lines []string) {
	const home, noWrap, wrap, clearLine, clearRest = "\x1b[H", "\x1b[?7l", "\x1b[?7h", "\x1b[2K", "\x1b[J"
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(clearLine + escape(line) + "\n")
	}
	_, _ = io.WriteString(terminal, home+noWrap+b.String()+clearRest+wrap) // the next one tries again
}
