package lerobot

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// maxPage bounds a page's bytes and values. Writers aim for a megabyte.
const maxPage = 1 << 28

// chunk is all that is needed to read one column of a row group, so that a
// file's footer is parsed only once.
type chunk struct {
	field                        field
	offset, size                 int64
	total                        int64 // values, with nulls
	kind                         parquet.Type
	codec                        compress.Codec
	maxRepetition, maxDefinition byte
}

// pages walks a chunk with the library's decoders. The library's own walk
// allocates anew for every dictionary, and there is one for each episode.
type pages struct {
	chunk
	in      *bufio.Reader
	headers *thrift.Decoder

	// The current page. Its levels are empty where the column has none.
	count                    int // values, with nulls
	repetitions, definitions []byte
	values                   encoding.Values // the page's, or its dictionary's
	indexed                  bool
	indexes                  []int32 // into the dictionary, if indexed

	dictionary, direct       encoding.Values
	compressed, decompressed []byte
}

func (p *pages) start(file io.ReaderAt, c chunk) {
	if p.in == nil {
		p.in = bufio.NewReaderSize(nil, 128<<10)
		p.headers = thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(p.in))
	}
	p.in.Reset(io.NewSectionReader(file, c.offset, c.size))
	p.chunk, p.count, p.dictionary = c, 0, emptied(c.kind, p.dictionary)
}

func emptied(kind parquet.Type, values encoding.Values) encoding.Values {
	data, _ := values.Data()
	return kind.NewValues(data[:0], nil)
}

// next reads a page, and leaves count at 0 if it holds no rows.
func (p *pages) next() (err error) {
	var h format.PageHeader
	if err := p.headers.Decode(&h); err != nil {
		return err
	}
	v1, v2 := h.DataPageHeader.V, h.DataPageHeaderV2.V
	sizes := []int32{h.CompressedPageSize, h.UncompressedPageSize, v1.NumValues, v2.NumValues}
	if slices.Min(sizes) < 0 || slices.Max(sizes) > maxPage || int64(h.CompressedPageSize) > p.size {
		return fmt.Errorf("a page's size is wrong, or above the limit of %d MiB", maxPage>>20)
	}
	p.compressed = slices.Grow(p.compressed[:0], int(h.CompressedPageSize))[:h.CompressedPageSize]
	if _, err := io.ReadFull(p.in, p.compressed); err != nil {
		return err
	}
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(p.compressed) {
		return errors.New("a page's checksum is wrong")
	}
	p.count = 0
	body := p.compressed
	if h.Type == format.DataPageV2 { // whose levels are never compressed
		repetitions, rest := body[:v2.RepetitionLevelsByteLength], body[v2.RepetitionLevelsByteLength:]
		definitions, body := rest[:v2.DefinitionLevelsByteLength], rest[v2.DefinitionLevelsByteLength:]
		if len(body) > 0 && (!v2.IsCompressed.Valid || v2.IsCompressed.V) {
			if body, err = p.decompress(body, h.UncompressedPageSize); err != nil {
				return err
			}
		}
		return p.decode(int(v2.NumValues), repetitions, definitions, body, v2.Encoding)
	}
	if body, err = p.decompress(body, h.UncompressedPageSize); err != nil {
		return err
	}
	switch h.Type {
	case format.DictionaryPage:
		p.dictionary, err = p.kind.Decode(emptied(p.kind, p.dictionary), body, &parquet.Plain)
	case format.DataPage:
		if p.maxRepetition > 0 && v1.RepetitionLevelEncoding != format.RLE || p.maxDefinition > 0 && v1.DefinitionLevelEncoding != format.RLE {
			return errors.New("its levels are in a retired encoding")
		}
		repetitions, body := cutLevels(body, p.maxRepetition)
		definitions, body := cutLevels(body, p.maxDefinition)
		err = p.decode(int(v1.NumValues), repetitions, definitions, body, v1.Encoding)
	}
	return err
}

func (p *pages) decompress(body []byte, size int32) (_ []byte, err error) {
	p.decompressed, err = p.codec.Decode(slices.Grow(p.decompressed[:0], int(size))[:size], body)
	return p.decompressed, err
}

func cutLevels(body []byte, maxLevel byte) (levels, rest []byte) {
	if maxLevel == 0 {
		return nil, body
	}
	end := 4 + int(binary.LittleEndian.Uint32(body))
	return body[4:end], body[end:]
}

func (p *pages) decode(count int, repetitions, definitions, body []byte, e format.Encoding) (err error) {
	p.count = count
	if p.repetitions, err = p.levels(p.repetitions, repetitions, p.maxRepetition); err != nil {
		return err
	}
	if p.definitions, err = p.levels(p.definitions, definitions, p.maxDefinition); err != nil {
		return err
	}
	//lint:ignore SA1019 Files of Parquet version 1.0 use PlainDictionary.
	if p.indexed = e == format.RLEDictionary || e == format.PlainDictionary; !p.indexed {
		p.direct, err = p.kind.Decode(emptied(p.kind, p.direct), body, parquet.LookupEncoding(e))
		p.values = p.direct
		return err
	}
	p.values = p.dictionary
	p.indexes, err = parquet.RLEDictionary.DecodeInt32(p.indexes[:0], body)
	// Some writers leave out a final run of zeros.
	p.indexes = append(p.indexes, make([]int32, max(0, count-len(p.indexes)))...)
	return err
}

func (p *pages) levels(into, encoded []byte, maxLevel byte) ([]byte, error) {
	if maxLevel == 0 {
		return into[:0], nil
	}
	levels, err := (&rle.Encoding{BitWidth: bits.Len8(maxLevel)}).DecodeLevels(into[:0], encoded)
	if err == nil && len(levels) < p.count {
		err = io.ErrUnexpectedEOF
	}
	return levels, err
}
