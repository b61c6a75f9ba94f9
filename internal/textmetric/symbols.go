package textmetric

import (
	"hash/maphash"
	"math/bits"
)

// symbolPair is two token sequences as numbers below alphabet, equal where a
// token of the output equals one of the reference.
type symbolPair struct {
	output, reference []int32
	alphabet          int
}

// hashSeed only places strings in tables: no score depends on it.
var hashSeed = maphash.MakeSeed()

// intern numbers each token by its first place in the reference, from 1. Tokens that the reference lacks are 0.
func intern(output, reference []string) symbolPair {
	mask := uint64(1)<<bits.Len(uint(2*len(reference))) - 1
	slots := make([]int32, mask+1)
	find := func(token string) *int32 {
		for i := maphash.String(hashSeed, token); ; i++ {
			if slot := &slots[i&mask]; *slot == 0 || reference[*slot-1] == token {
				return slot
			}
		}
	}
	symbols := make([]int32, len(output)+len(reference))
	pair := symbolPair{symbols[:len(output)], symbols[len(output):], len(reference) + 1}
	for i, token := range reference {
		slot := find(token)
		if *slot == 0 {
			*slot = int32(i + 1)
		}
		pair.reference[i] = *slot
	}
	for i, token := range output {
		pair.output[i] = *find(token)
	}
	return pair
}

// eachStrip calls visit for each 64 symbols of the reference, with masks[s] marking
// where in them symbol s stands. Working strip by strip keeps memory linear.
func (p symbolPair) eachStrip(visit func(masks []uint64, width int)) {
	masks := make([]uint64, p.alphabet)
	for start := 0; start < len(p.reference); start += 64 {
		strip := p.reference[start:min(start+64, len(p.reference))]
		for i, symbol := range strip {
			masks[symbol] |= 1 << i
		}
		visit(masks, len(strip))
		for _, symbol := range strip {
			masks[symbol] = 0
		}
	}
}

// longestCommonSubsequence uses the bit-vector method of Crochemore and others (2001).
func (p symbolPair) longestCommonSubsequence() (length int) {
	carries := make([]uint8, len(p.output))
	p.eachStrip(func(masks []uint64, _ int) {
		unmatched := ^uint64(0)
		for i, symbol := range p.output {
			mask := masks[symbol]
			sum, carry := bits.Add64(unmatched, unmatched&mask, uint64(carries[i]))
			unmatched, carries[i] = sum|unmatched&^mask, uint8(carry)
		}
		length += bits.OnesCount64(^unmatched)
	})
	return length
}

// editDistance uses the bit-vector method of Myers (1999). It tracks where the
// distance rises (plus) or falls (minus) by one, down a column (v) and along a row (h).
func (p symbolPair) editDistance() int {
	type step struct{ plus, minus uint8 }
	edge := make([]step, len(p.output)) // along the row above the strip
	for i := range edge {
		edge[i].plus = 1
	}
	distance := len(p.output)
	p.eachStrip(func(masks []uint64, width int) {
		vPlus, vMinus := ^uint64(0), uint64(0)
		for i, symbol := range p.output {
			inPlus, inMinus := uint64(edge[i].plus), uint64(edge[i].minus)
			equal := masks[symbol] | inMinus
			diagonal := ((equal&vPlus + vPlus) ^ vPlus) | equal | vMinus
			hPlus, hMinus := vMinus|^(diagonal|vPlus), vPlus&diagonal
			edge[i] = step{uint8(hPlus >> 63), uint8(hMinus >> 63)}
			hPlus, hMinus = hPlus<<1|inPlus, hMinus<<1|inMinus
			vPlus, vMinus = hMinus|^(diagonal|hPlus), hPlus&diagonal
		}
		distance += bits.OnesCount64(vPlus<<(64-width)) - bits.OnesCount64(vMinus<<(64-width))
	})
	return distance
}
