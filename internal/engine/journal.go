package engine

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	journalMagic = "gmm checkpoint 1\n"

	// A record is its key, the length of its value, the value, and a checksum of those.
	recordHead = sha256.Size + 4
	recordTail = 4

	// syncInterval bounds what a power cut can lose. A killed process loses nothing.
	syncInterval = 10 * time.Second

	// A journal that has filled the disk gives back this many records, or else this many bytes,
	// so that the model can be saved beside it. As text, a model takes about ten records.
	spareRecords = 32
	spareBytes   = 1 << 20
)

// ErrOtherCheckpoint begins the error about a checkpoint of another fit.
var ErrOtherCheckpoint = errors.New("it was written for")

type digest = [sha256.Size]byte

// An identity is one of the things that a journal belongs to.
type identity struct {
	other string // as in "it was written for other data"
	hash  digest
}

// A journal is a file of values by key that is only ever appended to.
type journal struct {
	file    *os.File
	records map[digest][2]int64 // the place and size of those that were there at the start

	lock         sync.Mutex
	synced       time.Time
	opened, size int64 // its size at the start, and now
	limit        int64

	stopped func(cause error) // is called when writing ends early, and is nil from then on
}

// openJournal opens or creates the journal with these identities. It changes no file that is
// anything else, and cuts off whatever follows the last sound record. It grows up to limit
// bytes, and one record. Lack of room is no error: stopped is told, and nothing more is written.
func openJournal(path string, identities []identity, limit int64, stopped func(cause error)) (_ *journal, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	j := &journal{records: map[digest][2]int64{}, synced: time.Now(), limit: limit, stopped: stopped}
	j.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err == nil {
		j.opened, err = j.readHeader(identities)
	}
	if err == nil {
		err = j.index(j.opened)
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		j.stop(err)
	case err != nil:
		_ = j.file.Close() // the first error is the one to tell
		return nil, err
	}
	return j, nil
}

// stop ends the writing.
func (j *journal) stop(cause error) {
	if ofFile, ok := errors.AsType[*os.PathError](cause); ok {
		cause = ofFile.Err
	}
	j.stopped(cause)
	j.stopped = nil
}

// readHeader checks the header, writes what is missing of it, and returns its length.
func (j *journal) readHeader(identities []identity) (int64, error) {
	want := []byte(journalMagic)
	for _, id := range identities {
		want = append(want, id.hash[:]...)
	}
	got, err := io.ReadAll(io.LimitReader(j.file, int64(len(want))))
	if err != nil {
		return 0, err
	}
	differs := func(length int) bool { return !bytes.HasPrefix(want, got[:min(length, len(got))]) }
	if differs(len(journalMagic)) {
		return 0, errors.New("the file is not a checkpoint, and is left as it is; choose another path")
	}
	for i, id := range identities {
		if differs(len(journalMagic) + (i+1)*sha256.Size) {
			return 0, fmt.Errorf("%w %s; delete it to begin again, or choose another path", ErrOtherCheckpoint, id.other)
		}
	}
	_, err = j.file.Write(want[len(got):])
	return int64(len(want)), err
}

// index finds the sound records from the given place on.
func (j *journal) index(end int64) error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	reader := bufio.NewReaderSize(io.NewSectionReader(j.file, end, info.Size()-end), 1<<16)
	var head [recordHead]byte
	buffer := make([]byte, 1<<16)
	for end+recordHead+recordTail <= info.Size() {
		if _, err := io.ReadFull(reader, head[:]); err != nil {
			return err
		}
		length := int64(binary.LittleEndian.Uint32(head[sha256.Size:]))
		size := recordHead + length + recordTail
		if end+size > info.Size() {
			break
		}
		sum, stored := crc32.NewIEEE(), uint32(0)
		_, _ = sum.Write(head[:]) // a hash never fails
		_, err := io.CopyBuffer(sum, io.LimitReader(reader, length), buffer)
		if err := errors.Join(err, binary.Read(reader, binary.LittleEndian, &stored)); err != nil {
			return err
		}
		if sum.Sum32() != stored {
			break
		}
		j.records[digest(head[:sha256.Size])] = [2]int64{end, size}
		end += size
	}
	j.opened, j.size = end, end
	return j.file.Truncate(end)
}

// get returns the value that an earlier process stored under the key, or nil.
func (j *journal) get(key digest) ([]byte, error) {
	at, found := j.records[key]
	if !found {
		return nil, nil
	}
	record := make([]byte, at[1])
	if _, err := j.file.ReadAt(record, at[0]); err != nil {
		return nil, err
	}
	body := record[:len(record)-recordTail]
	if digest(body) != key || crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(record[len(body):]) {
		return nil, errors.New("the file changed while it was in use")
	}
	return body[recordHead:], nil
}

// put appends a record in one write.
func (j *journal) put(key digest, value []byte) {
	record := append(make([]byte, 0, recordHead+len(value)+recordTail), key[:]...)
	record = append(binary.LittleEndian.AppendUint32(record, uint32(len(value))), value...)
	record = binary.LittleEndian.AppendUint32(record, crc32.ChecksumIEEE(record))

	j.lock.Lock()
	defer j.lock.Unlock()
	if j.stopped == nil {
		return
	}
	if j.size >= j.limit {
		j.stop(fmt.Errorf("it has reached its limit of %g GiB", float64(j.limit)/(1<<30)))
		return
	}
	_, err := j.file.Write(record)
	if err == nil && time.Since(j.synced) >= syncInterval {
		j.synced, err = time.Now(), j.file.Sync()
	}
	if err != nil {
		spare := min(max(spareBytes, spareRecords*int64(len(record))), (j.size-j.opened)/2)
		_ = j.file.Truncate(j.size - spare) // a torn record is cut off at the next opening
		j.stop(err)
		return
	}
	j.size += int64(len(record))
}
