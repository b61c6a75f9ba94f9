package content

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// StandInPrefix starts what a copy without text has in place of a private key or label.
const StandInPrefix = "withheld:"

// PublicKey returns a stand-in for a private key, and any other key as it is.
func PublicKey(key string) string {
	if !IsPrivate(key) {
		return key
	}
	return StandIn(key)
}

// StandIn is the same wherever a key or label is withheld, so that copies still pair and group.
func StandIn(text string) string {
	hash := sha256.Sum256([]byte(text))
	return StandInPrefix + hex.EncodeToString(hash[:8])
}

// IsStandIn reports whether a text is what StandIn returns.
func IsStandIn(text string) bool {
	return len(text) == len(StandInPrefix)+16 && strings.HasPrefix(text, StandInPrefix)
}

// IsPrivate reports whether a key or label is more than a name. Checksums depend on the answer, so a change to it needs a new format.
func IsPrivate(key string) bool { return IsProseKey(key) || IsAddress(key) }

var emailAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\s@]@(?:[\pL\pN-]+\.)+\pL{2}`) })

// These go by punctuation, since digits alone are most datasets' ids. An address with one digit first, as 1.2.3.4, is more often a section.
var personalNumber = sync.OnceValue(func() *regexp.Regexp {
	const octet = `(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	return regexp.MustCompile(`(?:^|[^\pL\pN.])(?:\d{3}-\d{2,3}-\d{4}|\d{3}\.\d{3}\.\d{4}|\(\d{3}\) ?\d{3}-\d{4}|\+(?:[-.() ]*\d){8,15}|` +
		`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]\d)(?:\.` + octet + `){3})(?:$|[^\pL\pN.]|\.(?:$|\D))`)
})

// IsAddress reports a way to reach or identify someone: an e-mail address, URL, phone number,
// US social security number or IP address anywhere in the text, or a path in a home folder.
func IsAddress(text string) bool {
	if len(text) < len("a@b.cd") {
		return false
	}
	return strings.Contains(text, "://") || strings.HasPrefix(text, "www.") || strings.Contains(text, "@") && emailAddress().MatchString(text) ||
		strings.HasPrefix(text, "/home/") || strings.HasPrefix(text, "/Users/") || strings.HasPrefix(text[1:], `:\Users\`) ||
		mayHoldNumber(text) && personalNumber().MatchString(text)
}

// mayHoldNumber spares most ids the pattern, which is slow.
func mayHoldNumber(text string) bool {
	return strings.ContainsAny(text, "+(") || strings.Count(text, "-") >= 2 || strings.Count(text, ".") >= 2
}

// IsProseKey reports whether an item's key reads as a sentence, and so is private text.
func IsProseKey(key string) bool {
	if len(key) < len("a b c") || !strings.ContainsFunc(key, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxLatin1 }) {
		return false
	}
	const fewestWords, fewestUnspaced, longestLabel = 4, 6, 60
	words, unspaced := len(strings.Fields(key)), 0
	for _, r := range key {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			unspaced++
		}
	}
	isSentence := words > 1 && strings.ContainsAny(key[len(key)-1:], ".?!")
	return words >= fewestWords || isSentence || unspaced >= fewestUnspaced || len(key) > longestLabel && words > 1
}

// IsSentence is stricter than IsProseKey, so that a category such as "high school world history" is none.
func IsSentence(text string) bool {
	return IsProseKey(text) && (len(text) > 60 || strings.ContainsAny(text, "?？。") || strings.HasSuffix(text, "."))
}
