package content

import (
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"regexp"
	"slices"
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

// IsAddress reports a way to reach or identify someone: an e-mail address or URL anywhere in
// the text, or a whole phone number, US social security number, IP address or path in a home folder.
func IsAddress(text string) bool {
	if len(text) < len("a@b.cd") {
		return false
	}
	if strings.Contains(text, "://") || strings.Contains(text, "@") && emailAddress().MatchString(text) {
		return true
	}
	switch first := text[0]; {
	case first == '/' || text[1] == ':':
		return strings.HasPrefix(text, "/home/") || strings.HasPrefix(text, "/Users/") || strings.HasPrefix(text[2:], `\Users\`)
	case first == '+' || first == '(' || first >= '0' && first <= '9':
		return isPersonalNumber(text)
	}
	return false
}

// isPersonalNumber goes by punctuation, since digits alone are most datasets' ids.
func isPersonalNumber(text string) bool {
	if len(text) > len("+000 (000) 000-000-0000") || !strings.ContainsAny(text, "+-.") || strings.Trim(text, "0123456789+-.() ") != "" {
		return false
	}
	shape := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return '0'
		}
		return r
	}, text)
	if strings.Count(text, ".") == 3 && text[1] != '.' { // 1.2.3.4 is more often a section
		_, err := netip.ParseAddr(text)
		return err == nil
	}
	return text[0] == '+' && strings.Count(shape, "0") >= 8 ||
		slices.Contains([]string{"000-00-0000", "000-000-0000", "000.000.0000", "(000) 000-0000", "(000)000-0000"}, shape)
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
