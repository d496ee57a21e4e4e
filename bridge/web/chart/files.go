package chart

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"html/template"
	"io/fs"
	"regexp"
	"strings"

	"continuo/bridge/web/page"
)

// Sheet is a map, and perhaps a piece's path on it.
type Sheet struct {
	Map   Map    `json:"map"`
	Route *Route `json:"route"`
}

// Formats holds a writer for each file extension.
var Formats = map[string]func(*Sheet) ([]byte, error){".html": (*Sheet).html, ".svg": (*Sheet).svg, ".csv": (*Sheet).csv}

func (s *Sheet) title() string {
	if s.Route == nil {
		return "Continuo's chord map"
	}
	return s.Route.Title
}

// Summary gives the path's figures in words, or the size of a map that has none.
func (s *Sheet) Summary() string {
	if s.Route == nil {
		return fmt.Sprintf("%d chords, laid out by t-SNE", len(s.Map.Chords))
	}
	f := s.Route.Figures
	return fmt.Sprintf("%s: %d chords (%d different), %d returns; length %.1f, speed %.2f a beat", s.Route.Key, f.Chords, f.Distinct, f.Returns, f.Length, f.Speed)
}

//go:embed sheet.html
var sheetHTML string

// html holds the live page's own map, with its modules joined into one.
func (s *Sheet) html() ([]byte, error) {
	style, err := joined("base.css", "map.css")
	if err != nil {
		return nil, err
	}
	script, err := joined("dom.js", "synth.js", "camera.js", "drawing.js", "relatives.js", "map.js", "sheet.js")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = template.Must(template.New("").Parse(sheetHTML)).Execute(&out, map[string]any{
		"Title": s.title(), "Summary": s.Summary(), "Data": s, "Style": template.CSS(style),
		"Script": template.JS(regexp.MustCompile(`(?m)^import .*$`).ReplaceAllString(script, "")),
	})
	return out.Bytes(), err
}

func joined(names ...string) (string, error) {
	var all []byte
	for _, name := range names {
		text, err := fs.ReadFile(page.Files, name)
		if err != nil {
			return "", err
		}
		all = append(all, text...)
	}
	return string(all), nil
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder never fails
	return out.String()
}

func (s *Sheet) svg() ([]byte, error) {
	var out bytes.Buffer
	write := func(format string, values ...any) { fmt.Fprintf(&out, format+"\n", values...) }
	at := func(c *Chord) (x, y float32) { return 500 + 450*c.Flat[0], 560 - 450*c.Flat[1] }
	write(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 1080" font-family="sans-serif" font-size="15" fill="#e9ecf2">`)
	write(`<title>%[1]s</title><rect width="1000" height="1080" fill="#12151c"/><text x="24" y="40" font-size="24">%[1]s</text>`, escaped(s.title()))
	write(`<text x="24" y="66" fill="#99a2b5">%s</text>`, escaped(s.Summary()))
	for i, family := range s.Map.Families {
		write(`<g fill="%s"><text x="%d" y="1058">● %s</text>`, family.Colour, 24+122*i, family.Name)
		for _, chord := range s.Map.Chords {
			if x, y := at(&chord); chord.Family == family.Name {
				write(`<circle cx="%.1f" cy="%.1f" r="2.6" opacity=".6"><title>%s</title></circle>`, x, y, escaped(chord.Name))
			}
		}
		write(`</g>`)
	}
	if s.Route != nil {
		write(`<g id="path" fill="none" stroke="#ffc466" stroke-width="1.5" stroke-opacity=".45">`)
		for i, step := range s.Route.Steps {
			x, y := at(&step.Played)
			fromX, fromY := at(&s.Route.Steps[max(i-1, 0)].Played)
			write(`<path d="M%.1f %.1fQ%.1f %.1f %.1f %.1f"/><circle cx="%.1[5]f" cy="%.1[6]f" r="4" fill="#ffc466"><title>%[7]s</title></circle>`,
				fromX, fromY, (fromX+x)/2+(y-fromY)/6, (fromY+y)/2-(x-fromX)/6, x, y, escaped(step.Played.Name))
		}
		write(`</g>`)
	}
	write(`<g text-anchor="middle" font-size="19" font-weight="bold" stroke="#12151c" stroke-width="5" stroke-linejoin="round" paint-order="stroke">`)
	for _, chord := range s.Map.Landmarks {
		x, y := at(&chord)
		write(`<text x="%.1f" y="%.1f">%s</text>`, x, y+6, escaped(chord.Name))
	}
	write(`</g></svg>`)
	return out.Bytes(), nil
}

// csv has a row for each chord of the map, and then of the path. No cell holds a user's text.
func (s *Sheet) csv() ([]byte, error) {
	rows := [][]string{{"kind", "beat", "step", "name", "pitches", "family", "x", "y", "x3", "y3", "z3", "fifths_x", "fifths_y"}}
	add := func(c *Chord, row ...string) {
		row = append(row, c.Name, strings.Trim(fmt.Sprintf("%d", c.Keys), "[]"), c.Family)
		for _, x := range []float32{c.Flat[0], c.Flat[1], c.Solid[0], c.Solid[1], c.Solid[2], c.Fifths[0], c.Fifths[1]} {
			row = append(row, fmt.Sprintf("%.4f", x))
		}
		rows = append(rows, row)
	}
	for _, chord := range s.Map.Chords {
		add(&chord, "map", "", "")
	}
	if s.Route != nil {
		for _, step := range s.Route.Steps {
			add(&step.Played, "path", fmt.Sprint(step.Beat), fmt.Sprintf("%.4f", step.Length))
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(rows)
	return out.Bytes(), err
}
