// Package chart draws times per tick as an SVG image.
//
// It is a dot plot, since the times span six powers of ten and a bar's length means
// nothing on a logarithmic axis. An image cannot know its page's theme, so the
// background is clear and every colour reads on both white and near black.
package chart

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strconv"
)

// A Row is one workload's times, in microseconds. All must be positive.
type Row struct {
	Name                   string
	Floor, Facet, Colyseus float64
}

const (
	ink, blue, orange = "#767d87", "#2f7de1", "#cf6a12"

	// In pixels.
	width, left, right = 820, 110, 690
	top, rowHeight     = 84, 44
)

// A series differs from the others in shape as well as colour.
type series struct {
	name, colour string
	mark         string // an element centred on the origin
	legendX      float64
	of           func(Row) float64
}

var allSeries = []series{
	{"Floor (specialised code)", ink, `<rect x="-1.5" y="-8" width="3" height="16"/>`, left, func(r Row) float64 { return r.Floor }},
	{"Facet", blue, `<circle r="6"/>`, left + 210, func(r Row) float64 { return r.Facet }},
	{"Colyseus", orange, `<path d="M0-7 7 0 0 7-7 0z"/>`, left + 300, func(r Row) float64 { return r.Colyseus }},
}

type canvas struct {
	bytes.Buffer
	low, high float64 // the axis's ends, as powers of ten
}

// SVG returns the chart of one or more rows.
func SVG(rows []Row) []byte {
	c := &canvas{low: math.Inf(1), high: math.Inf(-1)}
	for _, r := range rows {
		c.low = min(c.low, math.Floor(math.Log10(min(r.Floor, r.Facet, r.Colyseus))))
		c.high = max(c.high, math.Floor(math.Log10(max(r.Floor, r.Facet, r.Colyseus)))+1)
	}
	bottom := float64(top + rowHeight*len(rows))
	fmt.Fprintf(&c.Buffer, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%g" viewBox="0 0 %[1]d %[2]g" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="14" role="img">`+"\n", width, bottom+32)
	c.WriteString("<title>Time per tick of the floor, Facet and Colyseus</title>\n")
	c.text(8, 24, "start", ink, `font-size="17" font-weight="bold"`, "Time per tick (log scale; further left is faster)")
	c.text(width-8, 60, "end", ink, "", "Colyseus ÷ Facet")
	for _, s := range allSeries {
		c.mark(s, s.legendX, 55)
		c.text(s.legendX+13, 60, "start", s.colour, "", s.name)
	}
	for power := c.low; power <= c.high; power++ {
		micros := math.Pow(10, power)
		c.rule(c.x(micros), top-6, c.x(micros), bottom, 0.2)
		c.text(c.x(micros), bottom+20, "middle", ink, `font-size="13"`, duration(micros))
	}
	for i, r := range rows {
		c.row(r, float64(top+rowHeight*i+26))
	}
	c.WriteString("</svg>\n")
	return c.Bytes()
}

func (c *canvas) row(r Row, y float64) {
	c.text(8, y+5, "start", ink, `font-weight="bold"`, r.Name)
	c.rule(c.x(r.Floor), y, c.x(r.Colyseus), y, 0.6)
	for _, s := range allSeries {
		c.mark(s, c.x(s.of(r)), y)
	}
	c.text(c.x(r.Facet), y-12, "middle", blue, `font-size="13" font-weight="bold"`, duration(r.Facet))
	c.text(c.x(r.Colyseus), y-12, "middle", orange, `font-size="13"`, duration(r.Colyseus))
	c.text(width-8, y+5, "end", blue, `font-weight="bold"`, twoDigits(r.Colyseus/r.Facet)+"×")
}

func (c *canvas) x(micros float64) float64 {
	return left + (right-left)*(math.Log10(micros)-c.low)/(c.high-c.low)
}

func (c *canvas) mark(s series, x, y float64) {
	fmt.Fprintf(&c.Buffer, `<g transform="translate(%.1f %g)" fill="%s">%s</g>`+"\n", x, y, s.colour, s.mark)
}

func (c *canvas) rule(x1, y1, x2, y2, opacity float64) {
	fmt.Fprintf(&c.Buffer, `<path d="M%.1f %gL%.1f %g" stroke="%s" stroke-opacity="%g"/>`+"\n", x1, y1, x2, y2, ink, opacity)
}

func (c *canvas) text(x, y float64, anchor, colour, attributes, text string) {
	fmt.Fprintf(&c.Buffer, `<text x="%.1f" y="%g" text-anchor="%s" fill="%s" %s>%s</text>`+"\n",
		x, y, anchor, colour, attributes, html.EscapeString(text))
}

func duration(micros float64) string {
	switch {
	case micros >= 995e3:
		return twoDigits(micros/1e6) + " s"
	case micros >= 995:
		return twoDigits(micros/1e3) + " ms"
	}
	return twoDigits(micros) + " µs"
}

// twoDigits rounds to two significant digits, which is all that a timing has.
func twoDigits(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 1, 64), 64) // parses what it formats
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
