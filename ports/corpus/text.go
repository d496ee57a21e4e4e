package corpus

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
)

// ReadText reads plain or gzipped text, without a byte order mark. The limit is on the text after unzipping.
func ReadText(file io.Reader, limitMiB int64) (text []byte, err error) {
	buffered := bufio.NewReader(file)
	var source io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if source, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	if text, err = io.ReadAll(io.LimitReader(source, limitMiB<<20+1)); int64(len(text)) > limitMiB<<20 {
		return nil, fmt.Errorf("over the limit of %d MiB of text", limitMiB)
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), err
}
