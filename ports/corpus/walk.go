package corpus

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"continuo/ports/midifile"
)

// reader parses one file. It may be called later, on another goroutine.
type reader func() (*midifile.File, error)

func failed(err error) reader { return func() (*midifile.File, error) { return nil, err } }

// walk reports every MIDI file at or under root. A file given by name is read
// whatever its extension.
func walk(root string, found func(path string, read reader)) error {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		walkFolder(root, []os.FileInfo{info}, found)
	default:
		walkFile(root, found)
	}
	return nil
}

// walkFolder follows links, except those back into the folders that enclose it.
func walkFolder(folder string, enclosing []os.FileInfo, found func(string, reader)) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		found(folder, failed(err))
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		wanted := IsMusic(path) && !isAppleDouble(path)
		switch info, err := os.Stat(path); {
		case err != nil:
			if wanted {
				found(path, failed(err))
			}
		case info.IsDir():
			if !slices.ContainsFunc(enclosing, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
				walkFolder(path, append(enclosing, info), found)
			}
		case wanted && info.Mode().IsRegular():
			walkFile(path, found)
		}
	}
}

func walkFile(path string, found func(string, reader)) {
	if _, archive := cutArchiveSuffix(path); archive {
		if err := walkArchive(path, found); err != nil {
			found(path, failed(fmt.Errorf("broken archive: %w", err)))
		}
		return
	}
	found(path, func() (*midifile.File, error) {
		file, err := midifile.ReadFile(path)
		return file, errors.Unwrap(err) // Skipped names the path
	})
}

func walkArchive(path string, found func(string, reader)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	archive := tar.NewReader(unzipped)
	for {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if member.Typeflag != tar.TypeReg || !isMIDI(member.Name) || isAppleDouble(member.Name) {
			continue
		}
		data := make([]byte, min(member.Size, midifile.MaxBytes+1)) // enough for the reader to refuse it
		if _, err := io.ReadFull(archive, data); err != nil {
			return err
		}
		found(filepath.Join(path, member.Name), func() (*midifile.File, error) { return midifile.Read(bytes.NewReader(data)) })
	}
}

// IsMusic reports whether a path is named like a file that a folder's scan would read.
func IsMusic(path string) bool {
	_, archive := cutArchiveSuffix(path)
	return archive || isMIDI(path)
}

func isMIDI(path string) bool {
	return slices.Contains([]string{".mid", ".midi", ".rmi", ".kar", ".smf"}, strings.ToLower(filepath.Ext(path)))
}

func isAppleDouble(path string) bool { return strings.HasPrefix(filepath.Base(path), "._") }

// cutArchiveSuffix returns name in lower case, without .tar.gz or .tgz.
func cutArchiveSuffix(name string) (stem string, found bool) {
	if stem, found = strings.CutSuffix(strings.ToLower(name), ".tar.gz"); found {
		return stem, true
	}
	return strings.CutSuffix(stem, ".tgz")
}
