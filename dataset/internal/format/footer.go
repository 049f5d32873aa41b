package format

import (
	"bytes"
	"io"
)

// A footerCutter reads text without its last lines. Lines of empty fields do not count.
type footerCutter struct {
	text  textStream
	lines int
	safe  int // how much of the pending text is known to lie above the footer
}

func (c *footerCutter) Read(p []byte) (int, error) {
	for s := &c.text; c.safe == 0; c.safe = footerStart(s.pending, c.lines) {
		want := len(s.pending) + 1
		switch {
		case s.ended:
			return 0, io.EOF
		case want > 2*MaxLineBytes:
			return 0, errLongLine
		case want > chunkBytes: // so that a long footer is not searched again after every read
			want *= 2
		}
		for !s.ended && len(s.pending) < want {
			if err := s.read(); err != nil {
				return 0, err
			}
		}
	}
	n := copy(p, c.text.pending[:c.safe])
	c.text.pending, c.safe = c.text.pending[n:], c.safe-n
	return n, nil
}

func footerStart(text []byte, lines int) int {
	for ; lines > 0 && len(text) > 0; lines-- {
		text = text[:lastLineStart(bytes.TrimRight(text, separators+"\r\n"))]
	}
	return len(text)
}
