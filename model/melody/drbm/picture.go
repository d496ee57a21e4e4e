package drbm

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/tphakala/simd/f32"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"continuo/model/music"
)

// The picture's layout, in pixels.
const (
	panelsAcross, panelsDown = 12, 2
	cellHeight               = 7
	leftMargin, topMargin    = 40, 52
	gapAcross, gapDown       = 14, 30
)

// Picture draws the weights of the hidden units that sway the prediction most,
// for the pitches from low to high. Each unit is a little piano roll of the n
// notes: red pitches turn it on, and blue ones turn it off.
func (m *Machine) Picture(low, high music.Pitch) image.Image {
	low, high = max(low, m.Low), min(high, m.Low+music.Pitch(m.Pitches-1))
	cellWidth := max(70/m.Order, 6)
	size := image.Pt(m.Order*cellWidth+gapAcross, int(high-low+1)*cellHeight+gapDown)
	picture := image.NewRGBA(image.Rect(0, 0, leftMargin+panelsAcross*size.X, topMargin+panelsDown*size.Y-gapDown/2))
	fill(picture, picture.Rect, color.White)
	write(picture, leftMargin, 20, fmt.Sprintf(
		"Hidden units of RBM-%d, strongest first. Time runs right; the last column is the next note. Red turns a unit on, blue off.", m.Order))
	for rank, unit := range m.strongest(low, high)[:panelsAcross*panelsDown] {
		corner := image.Pt(leftMargin+rank%panelsAcross*size.X, topMargin+rank/panelsAcross*size.Y)
		write(picture, corner.X, corner.Y-5, fmt.Sprint(rank+1))
		fill(picture, image.Rectangle{corner, corner.Add(size).Sub(image.Pt(gapAcross, gapDown))}.Inset(-1), color.Gray{0xB0})
		scale := float32(1e-9)
		for group := range m.Order {
			column := m.column(unit, group, low, high)
			scale = max(scale, slices.Max(column), -slices.Min(column))
		}
		for group := range m.Order {
			for i, weight := range m.column(unit, group, low, high) {
				p := low + music.Pitch(i)
				cell := image.Rect(0, 0, cellWidth, cellHeight).Add(corner).Add(image.Pt(group*cellWidth, int(high-p)*cellHeight))
				fill(picture, cell, shade(weight/scale))
				if group == 0 && rank%panelsAcross == 0 && p.Class() == 0 {
					write(picture, leftMargin-24, cell.Max.Y+1, p.String())
				}
			}
		}
	}
	return picture
}

// column returns a hidden unit's weights to one group, less their mean: exactly
// one unit of a group is on, so what they share is only a bias.
func (m *Machine) column(hidden, group int, low, high music.Pitch) (weights []float32) {
	for p := low; p <= high; p++ {
		weights = append(weights, m.weights.Row(m.first(group) + int(p-m.Low))[hidden])
	}
	f32.AddScalar(weights, weights, -f32.Mean(weights))
	return weights
}

// strongest orders the hidden units by the size of their weights to the next note.
func (m *Machine) strongest(low, high music.Pitch) []int {
	units, strength := make([]int, Hidden), make([]float32, Hidden)
	for unit := range units {
		units[unit], strength[unit] = unit, f32.SumOfSquares(m.column(unit, m.Order-1, low, high))
	}
	slices.SortStableFunc(units, func(a, b int) int { return cmp.Compare(strength[b], strength[a]) })
	return units
}

// shade runs from blue at -1 through white to red at 1.
func shade(value float32) color.Color {
	towards := func(full float32) uint8 { return uint8(255 - max(value, -value)*(255-full)) }
	if value < 0 {
		return color.RGBA{towards(20), towards(90), towards(170), 255}
	}
	return color.RGBA{towards(190), towards(20), towards(35), 255}
}

func fill(picture draw.Image, area image.Rectangle, c color.Color) {
	draw.Draw(picture, area, image.NewUniform(c), image.Point{}, draw.Src)
}

func write(picture draw.Image, x, y int, text string) {
	(&font.Drawer{Dst: picture, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(x, y)}).DrawString(text)
}
