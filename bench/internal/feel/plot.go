package feel

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/facet/facet/bench/internal/tracks"
)

// dodge is a runner who rests, runs out, weaves and stops, between 0 and 8 m, in 3 s.
func dodge() *tracks.Recording {
	r := &tracks.Recording{Players: []string{"runner"}}
	for i := range 61 {
		t := max(0, min(float64(i-6)/48, 1))
		x := 4*t + 4*math.Pow(math.Sin(1.5*math.Pi*t), 2)
		r.Frames = append(r.Frames, tracks.Frame{Points: []tracks.Point{{X: x}}})
	}
	return r
}

const plotHead = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 350" font-family="sans-serif" font-size="13" role="img">
<title>A runner's position over time: on the server, as last received, and as drawn</title>
<rect width="760" height="350" rx="6" fill="#fff"/>
<text x="60" y="24" font-size="15" font-weight="bold">A remote runner, sent at 10 Hz: 150 ms round trip, 30 ms jitter, 5% loss</text>
`

// Plot returns an SVG image of a made-up run over the bad network.
func Plot() ([]byte, error) {
	const seconds, metres = 3.5, 8
	paths := [...]struct {
		name, colour string
		points       []byte
	}{{name: "true, on the server", colour: "#57606a"}, {name: "last received", colour: "#d9730d"}, {name: "drawn", colour: "#0969da"}}
	x := func(second float64) float64 { return 60 + second/seconds*670 }
	y := func(metre float64) float64 { return 310 - metre/metres*240 }

	err := play(tenHertz, badNetwork, func(m *match) {
		r := m.stage(dodge())
		start := time.Now()
		m.run(seconds*1000*time.Millisecond, func() {
			now := time.Since(start).Seconds()
			for e, received := range position.All(m.client.View()) {
				truth, _ := r.at(0, r.start+now*tickRate)
				drawn, _ := m.drawn.Get(e)
				for i, at := range [...]vec{truth, received, drawn} {
					paths[i].points = fmt.Appendf(paths[i].points, "%.1f,%.1f ", x(now), y(at.X))
				}
			}
		})
	})
	if err != nil {
		return nil, err
	}
	svg := bytes.NewBufferString(plotHead)
	for metre := 0.0; metre <= metres; metre += 2 {
		fmt.Fprintf(svg, `<path d="M60 %.0fH730" stroke="#e4e7eb"/><text x="52" y="%.0f" text-anchor="end">%g m</text>`+"\n", y(metre), y(metre)+4, metre)
	}
	for second := 0.0; second <= seconds; second += 0.5 {
		fmt.Fprintf(svg, `<text x="%.0f" y="332" text-anchor="middle">%g s</text>`+"\n", x(second), second)
	}
	for i, p := range paths {
		fmt.Fprintf(svg, `<g fill="none" stroke="%s" stroke-width="2"><polyline points="%s"/><path d="M%d 46h24"/></g>`, p.colour, p.points, 60+190*i)
		fmt.Fprintf(svg, `<text x="%d" y="50">%s</text>`+"\n", 90+190*i, p.name)
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes(), nil
}
