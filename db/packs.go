package db

import (
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"

	"evaldb/internal/fault"
)

const (
	// Texts compress well together, and a pack this size still decodes in under a millisecond.
	packTarget  = 256 << 10
	maxPackSize = MaxTextSize + packTarget
	// The cache grows from the first size to the second only if packs are wanted again.
	smallestPackCache, largestPackCache = 4 << 20, 256 << 20
)

// packsAtOnce is how many packs are compressed while the next is filled.
func packsAtOnce() int { return min(runtime.GOMAXPROCS(0), 8) }

var packEncoder = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(packsAtOnce()), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
	return encoder
})

var packDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1),
		zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxPackSize))
	return decoder
})

// openPack is the pack that a transaction appends to.
type openPack struct {
	id      int64
	content []byte
	dirty   bool
}

// appendToPack adds content to the last pack, topping up one left by an earlier
// transaction so that small runs compress together.
func (tx *Tx) appendToPack(content string) (pack, start int64) {
	p := &tx.writer.pack
	if p.id == 0 {
		var size int64
		if tx.Find("SELECT id, size FROM packs ORDER BY id DESC LIMIT 1", nil, &p.id, &size) && size < packTarget {
			earlier, err := tx.cachedPack(p.id)
			tx.Fail(err)
			p.content = append(p.content, earlier...)
		} else {
			p.id = 0
		}
	}
	if p.id == 0 || len(p.content) >= packTarget {
		tx.compressPack()
		p.content = tx.storePacks(packsAtOnce())
		p.id, _ = tx.insert("INSERT INTO packs (size, data) VALUES (0, x'')")
	}
	start = int64(len(p.content))
	p.content, p.dirty = append(p.content, content...), true
	return p.id, start
}

// pendingPack is being compressed on another core.
type pendingPack struct {
	openPack
	data chan []byte
}

func (tx *Tx) compressPack() {
	if w := &tx.writer; w.pack.dirty {
		p := pendingPack{w.pack, make(chan []byte, 1)}
		go func() { p.data <- packEncoder().EncodeAll(p.content, nil) }()
		w.pending, w.pack.dirty = append(w.pending, p), false
	}
}

// storePacks writes the oldest pending packs until so many are left. It returns a buffer that one of them no longer needs.
func (tx *Tx) storePacks(left int) (spare []byte) {
	for w := &tx.writer; len(w.pending) > left; w.pending = w.pending[1:] {
		p := w.pending[0]
		tx.Exec("UPDATE packs SET size = ?, data = ? WHERE id = ?", len(p.content), <-p.data, p.id)
		tx.packs.drop(p.id)
		spare = p.content[:0]
	}
	return spare
}

// FlushPack writes the pending packs.
func (tx *Tx) FlushPack() {
	tx.compressPack()
	tx.storePacks(0)
}

// packCache holds decoded packs, dropping the oldest beyond a bound.
type packCache struct {
	content      map[int64][]byte
	order        []int64
	bytes, bound int
	evicted      map[int64]bool
}

func (c *packCache) drop(id int64) {
	c.bytes -= len(c.content[id])
	delete(c.content, id)
}

// decode decompresses a pack, within its declared size, and remembers it.
func (c *packCache) decode(id, size int64, data []byte) ([]byte, error) {
	if size < 0 || size > maxPackSize {
		return nil, damagedPack(id, "its declared size is above the limit")
	}
	content, err := packDecoder().DecodeAll(data, make([]byte, 0, size))
	if err != nil {
		return nil, damagedPack(id, err.Error())
	}
	if c.content == nil {
		c.content, c.evicted, c.bound = map[int64][]byte{}, map[int64]bool{}, smallestPackCache
	}
	if c.drop(id); c.evicted[id] {
		c.bound = min(c.bound+len(content), largestPackCache)
	}
	for c.bytes > c.bound {
		c.drop(c.order[0])
		c.evicted[c.order[0]], c.order = true, c.order[1:]
	}
	c.content[id], c.order, c.bytes = content, append(c.order, id), c.bytes+len(content)
	return content, nil
}

// dropCachesIfChanged empties the caches once another process has committed, since
// that may have rewritten a pack or removed a step.
func (d *DB) dropCachesIfChanged() error {
	var version int64
	if err := d.ScanRow("PRAGMA data_version", nil, &version); err != nil {
		return err
	}
	if version != d.dataVersion {
		d.packs, d.dataVersion = packCache{}, version
		clear(d.headers)
	}
	return nil
}

func (d *DB) cachedPack(id int64) ([]byte, error) {
	if tx := d.tx; tx != nil {
		if tx.storePacks(0); tx.writer.pack.id == id && tx.writer.pack.dirty {
			return tx.writer.pack.content, nil
		}
	}
	if content, ok := d.packs.content[id]; ok {
		return content, nil
	}
	var size int64
	var data []byte
	if err := d.ScanRow("SELECT size, data FROM packs WHERE id = ?", []any{id}, &size, &data); err != nil {
		return nil, damagedPack(id, err.Error())
	}
	return d.packs.decode(id, size, data)
}

func slicePack(content []byte, id, start, size int64) (string, error) {
	if start < 0 || size < 0 || start > int64(len(content))-size {
		return "", damagedPack(id, "a text lies outside it")
	}
	return string(content[start : start+size]), nil
}

func damagedPack(id int64, cause string) error {
	return fault.New("text pack %d is damaged: %s", id, cause).WithHint("Find what is affected with: evaldb verify")
}
