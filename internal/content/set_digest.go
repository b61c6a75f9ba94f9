package content

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strconv"
)

// SetDigest sums up distinct entries in any order. It confirms only a guess at all of them.
type SetDigest struct{ mixed [sha256.Size]byte }

// Add takes an entry about an item. Copies may spell the key differently, and give the same digest.
func (s *SetDigest) Add(key string, entry []byte) {
	hash := sha256.Sum256(append([]byte(PublicKey(key)+"\x00"), entry...))
	subtle.XORBytes(s.mixed[:], s.mixed[:], hash[:])
}

// Sum hashes once more, or two sums would give away the entries in which they differ.
func (s *SetDigest) Sum() [sha256.Size]byte { return sha256.Sum256(s.mixed[:]) }

// AddOutput takes one output of a run, by the hash of its text.
func (s *SetDigest) AddOutput(key string, repeat int64, hash []byte) {
	s.Add(key, append(strconv.AppendInt(nil, repeat, 10), hash...))
}

// AddPart takes one part of the conversation behind an output, by the hashes of its texts. failed is NaN where it is unknown.
func (s *SetDigest) AddPart(key string, repeat, position int64, role, kind string, failed float64, tool, text []byte) {
	s.Add(key, fmt.Appendf(nil, "part %d %d %s %s %g %x %x", repeat, position, role, kind, failed, tool, text))
}
