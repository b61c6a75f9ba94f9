package content

import (
	"crypto/sha256"
	"crypto/subtle"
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
