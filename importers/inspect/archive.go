package inspect

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"evaldb/db"
	"evaldb/importers/intake"
	"evaldb/internal/fault"
	"evaldb/internal/textfile"
)

const (
	headerMember = "header.json"
	startMember  = "_journal/start.json" // all that a running or killed log has
	// What is read from an archive may come to freeExpansion plus maxRatio times its size.
	freeExpansion = 256 << 20
	maxRatio      = 500
	maxWindow     = 128 << 20
)

// archive reads the members of a .eval file.
type archive struct {
	path    string
	members map[string]*zip.File // of two with one name, the last
	// chunks lists the members in each chunked sample's folders of attachments and messages.
	chunks map[string][]string
	left   uint64 // bytes that may still be read
	stream *intake.JSONReader
}

func (l *log) readArchive(name string) error {
	info, err := textfile.Stat(name)
	if err != nil {
		return err
	}
	file, err := textfile.OpenBinary(name)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is written to disk
		return damaged(name, err)
	}
	reader.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(maxWindow)))
	reader.RegisterDecompressor(zip.Deflate, reusingInflater())
	return l.readMembers(&archive{path: name, stream: intake.NewLogReader(name, nil), left: uint64(freeExpansion + maxRatio*info.Size())}, reader.File)
}

// reusingInflater serves one member at a time.
func reusingInflater() zip.Decompressor {
	inflater := flate.NewReader(nil)
	return func(member io.Reader) io.ReadCloser {
		inflater.(flate.Resetter).Reset(member, nil)
		return inflater
	}
}

func damaged(name string, cause error) error {
	return fault.At(name, "the archive is cut off or damaged (%v)", cause).
		WithHint("Let Inspect finish, or copy the file again")
}

// isSample recognises samples/ID_epoch_N.json and samples/ID_epoch_N/sample.json. An id may hold slashes.
func isSample(name string) bool {
	stem, isJSON := strings.CutSuffix(name, ".json")
	stem = strings.TrimSuffix(stem, "/sample")
	number := strings.TrimRight(stem, "0123456789")
	return isJSON && strings.HasPrefix(name, "samples/") && number != stem && strings.HasSuffix(number, "_epoch_")
}

func (l *log) readMembers(a *archive, files []*zip.File) error {
	a.members, a.chunks = make(map[string]*zip.File, len(files)), map[string][]string{}
	var expanded float64
	for _, file := range files {
		if folder, name := path.Split(file.Name); name != "" && (strings.HasSuffix(folder, "/attachments/") || strings.HasSuffix(folder, "/messages/")) {
			a.chunks[folder] = append(a.chunks[folder], file.Name)
		}
		if a.members[file.Name] = file; isSample(file.Name) {
			expanded += float64(file.UncompressedSize64)
		}
	}
	if expanded > float64(a.left) {
		return a.tooLarge()
	}
	head := cmp.Or(a.members[headerMember], a.members[startMember])
	if head == nil {
		return fault.At(a.path, "not an Inspect log, since it holds neither %s nor %s", headerMember, startMember).
			WithHint("Name a .eval file that Inspect wrote")
	}
	if err := a.read(head, func(s *intake.JSONReader) error { return l.readHeader(s, s.Skip) }); err != nil {
		return err
	}
	if err := l.start(a.path); err != nil {
		return err
	}
	if len(l.reducers()) > 0 {
		if err := a.decode("reductions.json", &l.Reductions); err != nil {
			return err
		}
	}
	for _, file := range files {
		if !isSample(file.Name) || a.members[file.Name] != file {
			continue
		}
		var s sample
		err := a.decode(file.Name, &s)
		if folder, chunked := strings.CutSuffix(file.Name, "/sample.json"); chunked && err == nil {
			err = a.completeChunked(&s, folder)
		}
		if err != nil {
			return err
		}
		if err := l.addSample(&s, 0); err != nil {
			return fmt.Errorf("%s: %w", a.place(file), err)
		}
	}
	return nil
}

// completeChunked adds what the chunked layout keeps beside sample.json.
func (a *archive) completeChunked(s *sample, folder string) error {
	if err := a.decode(folder+"/metadata.json", &s.Metadata); err != nil {
		return err
	}
	pool, err := readChunks[jsontext.Value](a, folder+"/messages/")
	if err != nil {
		return err
	}
	var messages []jsontext.Value
	for _, span := range s.MessageSpans {
		for i := span[0]; i < span[1]; i++ {
			if messages = append(messages, pool[strconv.Itoa(i)]); messages[len(messages)-1] == nil {
				return damaged(a.path, fmt.Errorf("%.200q lacks some of its messages", folder))
			}
		}
	}
	if s.Messages = db.JSON(messages); slices.ContainsFunc([][]byte{s.Input, s.Messages, db.JSON(s.Output), db.JSON(s.Scores)}, refersToAttachments) {
		s.attached, err = readChunks[string](a, folder+"/attachments/")
	}
	return err
}

// readChunks returns the elements of a chunked list by their indexes. A chunk is named after that of its first.
func readChunks[T any](a *archive, folder string) (map[string]T, error) {
	all := map[string]T{}
	for _, name := range a.chunks[folder] {
		first, err := strconv.Atoi(strings.TrimSuffix(path.Base(name), ".json"))
		if err != nil {
			continue
		}
		var elements []T
		if err := a.decode(name, &elements); err != nil {
			return nil, err
		}
		for i, element := range elements {
			all[strconv.Itoa(first+i)] = element
		}
	}
	return all, nil
}

// decode reads a member, if the archive has it.
func (a *archive) decode(name string, into any) error {
	if a.members[name] == nil {
		return nil
	}
	return a.read(a.members[name], func(s *intake.JSONReader) error { return s.Decode(into) })
}

// read trusts a member's declared size, since archive/zip refuses to read past it.
func (a *archive) read(file *zip.File, use func(*intake.JSONReader) error) error {
	if file.UncompressedSize64 > min(a.left, intake.MaxSampleSize) {
		return a.tooLarge()
	}
	a.left -= file.UncompressedSize64
	content, err := file.Open()
	if err != nil {
		return damaged(a.path, err)
	}
	defer content.Close()
	a.stream.Reset(a.place(file), damageReporter{content})
	if err := use(a.stream); err != nil {
		return err
	}
	return a.stream.End() // which has the checksum verified
}

type damageReporter struct{ io.Reader }

func (r damageReporter) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = fault.New("the archive is damaged (%v)", err).WithHint("Copy the file again")
	}
	return n, err
}

func (a *archive) place(file *zip.File) string { return fmt.Sprintf("%s: %.200q", a.path, file.Name) }

func (a *archive) tooLarge() error {
	return fault.At(a.path, "expands past the limits of %d MiB a sample, and in all %d MiB plus %d times its size", intake.MaxSampleSize>>20, freeExpansion>>20, maxRatio).
		WithHint("If you trust it, convert it with: inspect log convert --to json")
}
