// Package patches holds the patches for Max, Max for Live, Pure Data and SuperCollider.
package patches

import (
	"bytes"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
)

//go:embed max pd supercollider
var sources embed.FS

// ErrDiffers protects a patch that its user has changed.
var ErrDiffers = errors.New("has been edited, or is from another version")

const deviceSource, device = "max/continuo-live.maxpat", "max/continuo-live.amxd"

func files() (map[string][]byte, error) {
	all := map[string][]byte{}
	names, err := fs.Glob(sources, "*/*")
	for _, name := range names {
		if all[name], err = sources.ReadFile(name); err != nil {
			return nil, err
		}
	}
	all[device] = midiEffect(all[deviceSource])
	return all, err
}

// midiEffect wraps a Max patcher as a Max for Live device: three chunks, each a tag, a length and its bytes.
func midiEffect(patcher []byte) (amxd []byte) {
	for _, chunk := range [][2]string{{"ampf", "mmmm"}, {"meta", "\x00\x00\x00\x00"}, {"ptch", string(patcher) + "\x00"}} {
		amxd = binary.LittleEndian.AppendUint32(append(amxd, chunk[0]...), uint32(len(chunk[1])))
		amxd = append(amxd, chunk[1]...)
	}
	return amxd
}

// Write puts every patch under a folder, and returns their paths. Unless
// replace is set, it writes nothing if a file there differs from its own.
func Write(folder string, replace bool) (paths []string, err error) {
	all, err := files()
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(all))
	for _, name := range names {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if old, err := os.ReadFile(path); err == nil && !replace && !bytes.Equal(old, all[name]) {
			return nil, fmt.Errorf("%q %w", path, ErrDiffers)
		}
		paths = append(paths, path)
	}
	for i, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := maybe.WriteFile(path, all[names[i]], 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
