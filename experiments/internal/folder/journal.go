package folder

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	journalEnding = ".journal"
	finished      = "finished" + journalEnding
)

// A Journal is a file that records are added to as they are made. Each process has its own,
// so several can share a folder, also over a network file system.
type Journal struct {
	mu   sync.Mutex
	file *os.File
}

// NewJournal begins a journal.
func (f *Folder) NewJournal() (*Journal, error) {
	file, err := os.Create(f.join(state, rand.Text()+journalEnding))
	return &Journal{file: file}, err
}

// Add writes a record, which must not hold a line break. It is safe for concurrent use.
func (j *Journal) Add(record []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, err := j.file.Write(frame(nil, record))
	return err
}

// Close ends the journal.
func (j *Journal) Close() error { return j.file.Close() }

// frame appends a record as a line that begins with its checksum.
func frame(dst, record []byte) []byte {
	return fmt.Appendf(dst, "%08x %s\n", crc32.ChecksumIEEE(record), record)
}

// Records returns the records in all the journals of the folder at path. One that was cut
// short by a kill, or damaged since, is left out.
func Records(path string) (records [][]byte, err error) {
	journals, err := journalsOf(path)
	if err != nil {
		return nil, err
	}
	for _, journal := range journals {
		content, err := os.ReadFile(journal)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(content) {
			_, record, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
			if bytes.Equal(frame(nil, record), line) {
				records = append(records, record)
			}
		}
	}
	return records, nil
}

func journalsOf(path string) (journals []string, err error) {
	entries, err := os.ReadDir(filepath.Join(path, state))
	if err != nil {
		return nil, fmt.Errorf("the folder %s holds no cells of an experiment: %w", path, err)
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), journalEnding) {
			journals = append(journals, filepath.Join(path, state, entry.Name()))
		}
	}
	return journals, nil
}

// Compact replaces all the journals by one with these records.
func (f *Folder) Compact(records [][]byte) error {
	journals, err := journalsOf(f.path)
	if err != nil {
		return err
	}
	var content []byte
	for _, record := range records {
		content = frame(content, record)
	}
	if err := write(f.join(state, finished), content); err != nil {
		return err
	}
	for _, journal := range journals {
		if filepath.Base(journal) != finished {
			if err := os.Remove(journal); err != nil {
				return err
			}
		}
	}
	return nil
}
