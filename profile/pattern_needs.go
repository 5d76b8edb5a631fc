package profile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2/syntax"
)

// maxSetNeeds is the largest character class whose members are looked for one by one.
const maxSetNeeds = 6

// A need is text without which a pattern cannot match. Looking for it costs a
// small part of what running the pattern does. The zero need is always met.
type need struct {
	literal []byte // in lower case
	all     []need
	oneOf   []need
}

func (n *need) metBy(lower []byte) bool {
	for i := range n.all {
		if !n.all[i].metBy(lower) {
			return false
		}
	}
	for i := range n.oneOf {
		if n.oneOf[i].metBy(lower) {
			return true
		}
	}
	return n.oneOf == nil && bytes.Contains(lower, n.literal)
}

func needOf(node *syntax.RegexNode) need {
	children := make([]need, len(node.Children))
	for i, child := range node.Children {
		children[i] = needOf(child)
	}
	switch node.T {
	case syntax.NtOne:
		return needText(string(node.Ch))
	case syntax.NtMulti:
		return needText(string(node.Str))
	case syntax.NtSet:
		if !node.Set.IsNegated() {
			for _, r := range node.Set.GetSetChars(maxSetNeeds) {
				children = append(children, needText(string(r)))
			}
		}
		if len(children) > 0 {
			return need{oneOf: children}
		}
	case syntax.NtAlternate:
		return need{oneOf: children}
	case syntax.NtConcatenate, syntax.NtCapture, syntax.NtGroup, syntax.NtAtomic, syntax.NtPosLook:
		// The longest literal is the likeliest to be absent.
		slices.SortStableFunc(children, func(a, b need) int { return len(b.literal) - len(a.literal) })
		return need{all: children}
	case syntax.NtLoop, syntax.NtLazyloop:
		if node.M > 0 {
			return need{all: children}
		}
	}
	return need{}
}

func needText(text string) need {
	if strings.ContainsFunc(text, foldsBeyondASCII) {
		return need{}
	}
	return need{literal: appendLower(nil, []byte(text))}
}

// foldsBeyondASCII reports whether appendLower is not enough to ignore r's case.
func foldsBeyondASCII(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.SimpleFold(r) != r || unicode.IsUpper(r) || unicode.IsLower(r))
}

// appendLower appends src with its ASCII letters in lower case, so that
// offsets stay as they were. It takes eight bytes at a time.
func appendLower(dst, src []byte) []byte {
	const ones = 0x0101010101010101
	for ; len(src) >= 8; src = src[8:] {
		word := binary.LittleEndian.Uint64(src)
		low := word & (0x7f * ones)
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ word & (0x80 * ones)
		dst = binary.LittleEndian.AppendUint64(dst, word|upper>>2)
	}
	for _, c := range src {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
