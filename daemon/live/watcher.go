package live

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// watcher watches folders rather than files, since editors save by replacing the file.
type watcher struct {
	inner *fsnotify.Watcher
	names map[string][]string // namesOf each file
}

// aim watches each file's folder or, until that exists, the nearest one above it. Empty paths are skipped.
func (w *watcher) aim(files ...string) (err error) {
	w.names = map[string][]string{}
	for _, file := range files {
		w.names[file] = namesOf(file)
		for _, path := range w.names[file] {
			if w.inner == nil {
				if w.inner, err = fsnotify.NewWatcher(); err != nil {
					return err
				}
			}
			if err = w.inner.Add(nearestFolder(path)); err != nil {
				return err
			}
		}
	}
	return nil
}

func nearestFolder(path string) string {
	folder := filepath.Dir(path)
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) && folder != path {
		return nearestFolder(folder)
	}
	return folder
}

// namesOf returns a file's full path, and the one that it links to.
func namesOf(file string) []string {
	path, err := filepath.Abs(file)
	if file == "" || err != nil {
		return nil
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil && linked != path {
		return []string{path, linked}
	}
	return []string{path}
}

// touches reports whether an event is about the file, or about a folder on the way to it.
func (w *watcher) touches(event fsnotify.Event, file string) bool {
	for _, path := range w.names[file] {
		if event.Op != fsnotify.Chmod && (path == event.Name || strings.HasPrefix(path, event.Name+string(filepath.Separator))) {
			return true
		}
	}
	return false
}

func (w *watcher) events() <-chan fsnotify.Event {
	if w.inner == nil {
		return nil
	}
	return w.inner.Events
}

func (w *watcher) faults() <-chan error {
	if w.inner == nil {
		return nil
	}
	return w.inner.Errors
}

func (w *watcher) close() {
	if w.inner != nil {
		w.inner.Close()
	}
}
