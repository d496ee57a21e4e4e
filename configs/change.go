package configs

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Change holds new values for some settings, parsed ahead of time so that the
// live loop can apply them without allocating. The zero Change changes nothing.
type Change struct {
	values Settings
	rows   uint64
}

// ErrEmptyRange refuses settings that leave no note to play.
var ErrEmptyRange = errors.New("low cannot be above high")

// Set adds a value, typed as text.
func (c *Change) Set(name, text string) error {
	row, err := Find(name)
	if err != nil {
		return err
	}
	before := c.values
	if err := row.read(&c.values, text); err != nil {
		c.values = before
		return err
	}
	c.rows |= row.bit
	return nil
}

// Assign adds a value given as NAME=VALUE.
func (c *Change) Assign(assignment string) error {
	name, text, found := strings.Cut(assignment, "=")
	if !found {
		return fmt.Errorf("%s is not NAME=VALUE, such as mode=reharmonise", Quote(assignment))
	}
	return c.Set(name, text)
}

// Add lays another change over this one.
func (c *Change) Add(later *Change) {
	later.copyTo(&c.values)
	c.rows |= later.rows
}

// Apply makes the whole change, or none of it. It does not allocate.
func (c *Change) Apply(s *Settings) error {
	before := *s
	c.copyTo(s)
	if s.Limits.Low > s.Limits.High {
		*s = before
		return ErrEmptyRange
	}
	return nil
}

func (c *Change) copyTo(s *Settings) {
	for _, row := range Table {
		if c.rows&row.bit != 0 {
			row.copy(s, &c.values)
		}
	}
}

// Between returns the change that turns one set of values into another.
func Between(before, after *Settings) *Change {
	c := &Change{values: *after}
	for _, row := range Table {
		if row.Differs(before, after) {
			c.rows |= row.bit
		}
	}
	return c
}

// TextOf returns a value from TOML, JSON or OSC as the text that Set reads. A list becomes words.
func TextOf(value any) string {
	switch v := value.(type) {
	case float32:
		return strconv.FormatFloat(float64(v), 'f', -1, 32)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		words := make([]string, len(v))
		for i, item := range v {
			words[i] = TextOf(item)
		}
		return strings.Join(words, " ")
	}
	return fmt.Sprint(value)
}
