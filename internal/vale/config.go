package vale

import (
	"path/filepath"
	"slices"
	"strings"
)

// A setting is a line of a config. Only the few keys that must be rewritten are understood.
type setting struct {
	line       string
	section    string // "" before the first header
	header     bool
	key, value string
}

func parseConfig(text string) []setting {
	var settings []setting
	var section string
	continued := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimSpace(line)
		if continued {
			line = strings.TrimSuffix(settings[len(settings)-1].line, `\`) + line
			settings = settings[:len(settings)-1]
		}
		s := setting{line: line}
		continued = false
		if end := strings.LastIndex(line, "]"); strings.HasPrefix(line, "[") && end > 0 {
			section, s.header = line[1:end], true
		} else if key, value, ok := strings.Cut(line, "="); ok && !strings.ContainsAny(line[:1], "#;") {
			value, _, _ = strings.Cut(value, " #")
			value, _, _ = strings.Cut(value, " ;")
			s.key, s.value = strings.TrimSpace(key), strings.Trim(value, " \t\"'")
			continued = strings.HasSuffix(line, `\`)
		}
		s.section = section
		settings = append(settings, s)
	}
	return settings
}

// Each text is linted at N.evaldb/NAME, so that many may share a name. Section
// patterns get the same prefix, and so select just the names that they would in the project.
const folderSuffix = ".evaldb"

func (s setting) selectsFiles() bool {
	return !slices.Contains([]string{"", "formats", "asciidoctor"}, s.section)
}

func (s setting) movedLine() string {
	if !s.header || !s.selectsFiles() || s.section == "*" {
		return s.line
	}
	if pattern, negated := strings.CutPrefix(s.section, "!"); negated {
		return "[!*" + folderSuffix + "/" + pattern + "]"
	}
	return "[*" + folderSuffix + "/" + s.section + "]"
}

// movedConfig is the user's config, for use in a scratch folder.
func (r *Rules) movedConfig() string {
	var config strings.Builder
	for _, s := range r.config {
		if s.section == "" && s.key == "StylesPath" {
			config.WriteString("StylesPath = `" + filepath.ToSlash(r.styles) + "`\n")
		} else {
			config.WriteString(s.movedLine() + "\n")
		}
	}
	return config.String()
}

// Vale says nothing both of a clean file and of one that no rule applies to. The probe
// tells them apart by Vale's own matching: it has the user's sections, with a rule
// that always fires wherever they turn on any rule that exists.
const (
	probeText = "probe\n"
	probeRule = "extends: existence\nmessage: probe\nlevel: error\nscope: raw\ntokens: [probe]\n"
)

func (r *Rules) probeConfig() string {
	var config strings.Builder
	config.WriteString("StylesPath = styles\n")
	for _, s := range r.config {
		switch {
		case s.header || s.section == "formats":
			config.WriteString(s.movedLine() + "\n")
		case !s.selectsFiles():
		case s.key == "BasedOnStyles":
			style := ""
			if slices.ContainsFunc(strings.Split(s.value, ","), func(name string) bool { return r.hasRules(strings.TrimSpace(name)) }) {
				style = "Probe"
			}
			config.WriteString("BasedOnStyles = " + style + "\n")
		case strings.Contains(s.key, ".") && s.value != "NO" && r.hasRules(s.key):
			config.WriteString("Probe.Always = YES\n")
		}
	}
	return config.String()
}
