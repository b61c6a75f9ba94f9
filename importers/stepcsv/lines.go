package stepcsv

import (
	"bytes"
	"fmt"
	"io"
)

// maxLine is far above the widest row of steps.
const maxLine = 4 << 20

// lines refuses an endless line, and ends every line with a bare newline.
type lines struct {
	text    io.Reader
	length  int  // of the line so far
	afterCR bool // the last byte read was a carriage return
}

func (l *lines) Read(p []byte) (int, error) {
	n, err := l.text.Read(p)
	if l.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		kept := p[:0]
		for _, c := range p[:n] {
			if c == '\r' {
				kept = append(kept, '\n')
			} else if c != '\n' || !l.afterCR {
				kept = append(kept, c)
			}
			l.afterCR = c == '\r'
		}
		n = len(kept)
	}
	if end := bytes.LastIndexByte(p[:n], '\n'); end >= 0 {
		l.length = n - end
	} else if l.length += n; l.length > maxLine {
		return 0, fmt.Errorf("a line is above the limit of %d MiB\n  Write one step a line", maxLine>>20)
	}
	return n, err
}
