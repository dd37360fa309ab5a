package main

import (
	"fmt"
	"strings"
	"syscall/js"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/examples/arena/game"
)

const maxLines = 7 // in the log

var teamClass = [2]string{"blue", "coral"}

// showStatus also tells the style sheet, which decides what is on screen.
func showStatus(status string) {
	document.Get("body").Get("dataset").Set("status", status)
	setText("status", status)
}

func showLobby(reason string) {
	showStatus("offline")
	setText("reason", reason)
	byID("name").Call("focus")
}

func startChat(n *facet.Net) {
	log := byID("log")
	input := byID("say")
	add := func(parts ...any) {
		item := element("li", "", "")
		item.Call("append", parts...)
		log.Call("append", item)
		if log.Get("childElementCount").Int() > maxLines {
			log.Get("firstElementChild").Call("remove")
		}
	}
	game.Heard.Receive(n, func(line game.Line) {
		class := "said"
		if line.Deed {
			class = "deed"
		}
		add(element("bdi", teamClass[line.By.Team], line.By.Name), element("bdi", class, line.Text))
	})
	on(window, "keydown", func(event js.Value) {
		if event.Get("key").String() == "Enter" && !event.Get("target").Call("matches", "#lobby *, #say").Bool() {
			event.Call("preventDefault")
			input.Call("focus")
		}
	})
	onSubmit(byID("chat"), func() {
		if text := strings.TrimSpace(input.Get("value").String()); text != "" {
			if err := game.Say.Send(n, text); err != nil {
				add(element("span", "deed", "Not sent: "+err.Error()))
			}
		}
		input.Set("value", "")
	})
}

// tags holds the name above each fighter in view.
type tags map[ecs.Entity]js.Value

func (t tags) place(fighters []game.Fighter) {
	seen := make(map[ecs.Entity]bool, len(fighters))
	for _, f := range fighters {
		if _, ok := t[f.Entity]; !ok {
			t[f.Entity] = element("bdi", teamClass[f.Team], f.Name)
			byID("tags").Call("append", t[f.Entity])
		}
		seen[f.Entity] = true
		t[f.Entity].Get("style").Set("translate", fmt.Sprintf("calc(%.2f * var(--metre)) calc(%.2f * var(--metre))", f.At.X, f.At.Y))
	}
	for e, tag := range t {
		if !seen[e] {
			tag.Call("remove")
			delete(t, e)
		}
	}
}
