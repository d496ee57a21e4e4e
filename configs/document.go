package configs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// document is TOML text with the place of every value, for errors and for edits that keep the rest as typed.
type document struct {
	entries []entry
	learnAt int // the offset of a [learn] header, or -1
}

type entry struct {
	path  []string // the keys from the top, as typed
	value any
	line  int
	// Offsets of the key, and of the value if it is not a list.
	start, valueStart, valueEnd int
}

func (e entry) name() string { return Spelling(e.path[len(e.path)-1]) }

func (e entry) section() string {
	if len(e.path) == 1 {
		return ""
	}
	return Spelling(e.path[0])
}

const byteOrderMark = "\uFEFF"

func parseDocument(text string) (*document, error) {
	// Spaces in place of the mark keep the offsets right.
	if rest, marked := strings.CutPrefix(text, byteOrderMark); marked {
		text = strings.Repeat(" ", len(byteOrderMark)) + rest
	}
	var tree map[string]any
	if err := toml.Unmarshal([]byte(text), &tree); err != nil {
		return nil, explain(err, text)
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	doc := &document{learnAt: -1}
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			doc.add(table, node, tree)
			continue
		}
		var at int
		if table, at = keysOf(nil, node); node.Kind == unstable.ArrayTable {
			return nil, fmt.Errorf("line %d: a section takes single brackets", 1+strings.Count(text[:at], "\n"))
		}
		if len(table) == 1 && Spelling(table[0]) == learnSection {
			doc.learnAt = at
		}
	}
	line, counted := 1, 0
	for i := range doc.entries {
		e := &doc.entries[i]
		line += strings.Count(text[counted:e.start], "\n")
		e.line, counted = line, e.start
	}
	return doc, parser.Error()
}

// explain names the line, and the usual cause of a fault in it.
func explain(err error, text string) error {
	line := 1
	if decoding, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = decoding.Position()
	}
	lines := strings.Split(text, "\n")
	typed := strings.TrimSpace(lines[min(max(line, 1), len(lines))-1])
	hint := ""
	_, value, assigns := strings.Cut(typed, "=")
	switch {
	case strings.ContainsRune(typed, 0):
		return fmt.Errorf("line %d: this is not UTF-8 text; save it as UTF-8", line)
	case strings.Contains(err.Error(), "already"):
	case assigns && !strings.ContainsAny(value, `"'`):
		hint = `; text goes in straight quotes, as in mode = "reharmonise"`
	}
	return fmt.Errorf("line %d: cannot read %s: %s%s", line, Quote(typed), strings.TrimPrefix(err.Error(), "toml: "), hint)
}

func keysOf(above []string, node *unstable.Node) (path []string, at int) {
	path = slices.Clone(above)
	for keys := node.Key(); keys.Next(); {
		if len(path) == len(above) {
			at = int(keys.Node().Raw.Offset)
		}
		path = append(path, string(keys.Node().Data))
	}
	return path, at
}

func (d *document) add(above []string, pair *unstable.Node, tree map[string]any) {
	path, start := keysOf(above, pair)
	value := pair.Value()
	if value.Kind == unstable.InlineTable {
		for pairs := value.Children(); pairs.Next(); {
			d.add(path, pairs.Node(), tree)
		}
		return
	}
	e := entry{path: path, value: tree, start: start, valueStart: int(value.Raw.Offset), valueEnd: int(value.Raw.Offset + value.Raw.Length)}
	for _, key := range path {
		table, _ := e.value.(map[string]any)
		e.value = table[key]
	}
	d.entries = append(d.entries, e)
}

// SaveBinding writes a target's control into the config file, or removes it if
// control is nil. The rest of the file stays as it was typed.
func SaveBinding(path string, target Target, control *Control) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	doc, err := parseDocument(text)
	if err != nil {
		return fmt.Errorf("%s, %w", path, err)
	}
	edited := doc.withBinding(text, target.String(), control)
	if edited == text {
		return nil
	}
	if after, err := parseDocument(edited); err != nil || len(after.entries) < len(doc.entries)-1 {
		return fmt.Errorf("%s: put the learned controls under a [learn] heading, one to a line", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, []byte(edited), 0o644)
}

func (d *document) withBinding(text, name string, control *Control) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	last := d.learnAt
	for _, e := range d.entries {
		switch {
		case e.section() != learnSection:
		case e.name() != name:
			last = e.valueEnd
		case control != nil:
			return text[:e.valueStart] + strconv.Quote(control.String()) + text[e.valueEnd:]
		default:
			rest := strings.TrimLeft(text[e.valueEnd:], " \t")
			return text[:e.start] + strings.TrimPrefix(rest, newline)
		}
	}
	if control == nil {
		return text
	}
	line := name + " = " + strconv.Quote(control.String()) + newline
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	if d.learnAt >= 0 {
		end := last + strings.IndexByte(text[last:], '\n') + 1
		return text[:end] + line + text[end:]
	}
	if text != "" {
		text += newline
	}
	return text + "[" + learnSection + "]" + newline + line
}
