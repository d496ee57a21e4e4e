package corpus

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"continuo/model/music"
	"continuo/ports/midifile"
)

var (
	credit = regexp.MustCompile(`(?i)^\s*(?:composer\s*[:=]|(?:composed|music) by\s*:?)\s*(.+)`)
	// A file is named "Composer - Title", or has one word before a dash or an underscore.
	beforeTitle = regexp.MustCompile(`^(\pL[^\d]*?) [-–] `)
	firstWord   = regexp.MustCompile(`^(\pL[\pL\pM']+)[-_]`)
)

// composerOf takes the first of: a credit in the file, a name before " - ", the
// outermost folder below root, and the file name's first word. It may be empty.
func composerOf(root, path string, file *midifile.File, style music.Style) string {
	for _, track := range file.Tracks {
		for _, e := range track.Events {
			if e.IsMeta() && e.Data1 <= midifile.MetaTrackName {
				if match := credit.FindStringSubmatch(tidy(e.Sysex)); match != nil && len(wordsOf(match[1])) > 0 {
					return match[1]
				}
			}
		}
	}
	name := filepath.Base(path)
	if match := beforeTitle.FindStringSubmatch(name); match != nil {
		return tidy(match[1])
	}
	below, _ := filepath.Rel(root, path) // path was found under root
	for folder := range strings.SplitSeq(filepath.Dir(below), string(filepath.Separator)) {
		if _, archive := cutArchiveSuffix(folder); !archive && music.StyleNamed(folder) == music.AnyStyle && len(wordsOf(folder)) > 0 {
			return tidy(folder)
		}
	}
	namedByTitle := style == music.Pop || style == music.Jazz || style == music.Folk
	if match := firstWord.FindStringSubmatch(name); match != nil && !namedByTitle {
		return tidy(match[1])
	}
	return ""
}

// Composers knows which names in a collection are one composer's.
type Composers struct {
	Merges []Merge
	into   map[string]string
	limit  float64
}

// MergeComposers takes the composer of each piece, and a distance such as NameDistance.
func MergeComposers(names []string, limit float64) Composers {
	counts := map[string]int{}
	for _, name := range names {
		counts[name]++
	}
	delete(counts, "")
	c := Composers{Merges: mergeNames(counts, limit), into: map[string]string{}, limit: limit}
	for _, merge := range c.Merges {
		c.into[merge.Name] = merge.Into
	}
	return c
}

// Of returns the name that one was merged into, or the name itself.
func (c Composers) Of(name string) string {
	if into, merged := c.into[name]; merged {
		return into
	}
	return name
}

// Is reports whether a piece's composer is the one asked for, by the whole name or by one word of it.
func (c Composers) Is(name, asked string) bool {
	name, wanted := c.Of(name), spellName(c.Of(asked))
	return wanted.length > 0 && slices.ContainsFunc(append(wordsOf(name), spellName(name).text), func(part string) bool {
		_, near := spell(part).near(wanted, c.limit)
		return near
	})
}
