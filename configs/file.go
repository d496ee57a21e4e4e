package configs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxFileBytes is far more than any config needs.
const maxFileBytes = 1 << 20

// File is what a config file says.
type File struct {
	Settings Settings // the defaults, then the file's preset, then its own values
	Model    string   // a path, or "" for the built-in model
	Presets  Presets  // the built-in ones and the file's own
	Programs Presets  // what program changes 1, 2, ... choose; empty lets them pass
	Bindings []Binding
}

// DefaultPath returns where the config file is looked for, or "" if this user has no such folder.
func DefaultPath() string {
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "continuo", "config.toml")
}

// Load reads a config file. One that does not exist says nothing. Errors name the file and the line.
func Load(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	f, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	if f.Model != "" && !filepath.IsAbs(f.Model) {
		f.Model = filepath.Join(filepath.Dir(path), f.Model)
	}
	return f, nil
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", fmt.Errorf("%s is over the limit of 1 MiB for a config file", path)
	}
	return string(text), err
}

// Parse reads the text of a config file. Errors start with the line.
func Parse(text string) (*File, error) {
	doc, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	f := &File{Settings: Defaults(), Presets: BuiltIn}
	// Presets may be used above the place where they are defined.
	slices.SortStableFunc(doc.entries, func(a, b entry) int { return a.pass() - b.pass() })
	var own Change
	var rangeLine int
	for _, e := range doc.entries {
		if err := f.take(e, &own); err != nil {
			return nil, fmt.Errorf("line %d: %w", e.line, err)
		}
		if name := e.name(); e.section() != presetsSection && (name == "low" || name == "high") {
			rangeLine = e.line
		}
	}
	if err := own.Apply(&f.Settings); err != nil {
		return nil, fmt.Errorf("line %d: %w", rangeLine, err)
	}
	return f, nil
}

const (
	settingsSection = "settings"
	presetsSection  = "presets"
	learnSection    = "learn"
)

func (e entry) pass() int {
	if e.section() == presetsSection {
		return 0
	}
	return 1
}

func (f *File) take(e entry, own *Change) (err error) {
	switch section, depth := e.section(), len(e.path); {
	case section == presetsSection && depth == 3:
		return f.addToPreset(e.path[1], e.name(), TextOf(e.value))
	case section == presetsSection:
		return errors.New("a preset's settings go under [presets.NAME]")
	case section == learnSection && depth == 2:
		return f.bind(e.name(), TextOf(e.value))
	case depth > 2 || depth == 2 && section != settingsSection:
		return fmt.Errorf("there is no section [%s]: the sections are [settings], [learn] and [presets.NAME]",
			strings.Trim(Quote(strings.Join(e.path[:depth-1], ".")), `"`))
	}
	switch e.name() {
	case "model":
		if f.Model = TextOf(e.value); Spelling(f.Model) == "default" {
			f.Model = ""
		}
	case "programs":
		f.Programs, err = f.programs(e.value)
	case "preset":
		var preset *Preset
		if preset, err = f.Presets.Find(TextOf(e.value)); err == nil {
			err = preset.Change.Apply(&f.Settings)
		}
	default:
		err = own.Set(e.name(), TextOf(e.value))
	}
	return err
}

// maxPresets is one for each program change, beside the built-in ones.
const maxPresets = 128

func (f *File) addToPreset(preset, name, text string) error {
	i := f.Presets.index(preset)
	if i < 0 || slices.Contains(BuiltIn, f.Presets[i]) {
		if len(f.Presets) == len(BuiltIn)+maxPresets {
			return fmt.Errorf("this is past the limit of %d presets", maxPresets)
		}
		f.Presets = f.Presets.with(newPreset(preset, ""))
	}
	p := f.Presets[f.Presets.index(preset)]
	if name == "help" {
		p.Help = text
		return nil
	}
	if err := p.Change.Set(name, text); err != nil {
		return err
	}
	widest := Defaults()
	widest.Limits.Low, widest.Limits.High = 0, 127
	return p.Change.Apply(&widest)
}

func (f *File) bind(name, text string) error {
	target, err := FindTarget(name)
	if err != nil {
		return err
	}
	control, err := ParseControl(text)
	switch {
	case err != nil && target.Setting != nil && new(Change).Set(name, text) == nil:
		return fmt.Errorf("%w; settings go above the [learn] heading", err)
	case err != nil:
		return err
	case control.Note && !target.TakesNotes():
		return fmt.Errorf("%s needs a knob or a fader, not a note", target)
	}
	f.Bindings = append(f.Bindings, Binding{target, control})
	return nil
}

func (f *File) programs(value any) (list Presets, err error) {
	switch v := value.(type) {
	case bool:
		if v {
			list = f.Presets
		}
	case []any:
		list = make(Presets, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			list[i], err = f.Presets.Find(TextOf(v[i]))
		}
	default:
		err = errors.New(`programs takes true, false or a list of presets such as ["default", "noir"]`)
	}
	return list, err
}
