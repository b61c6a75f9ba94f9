package main

import (
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// parse reads a command line, in which no flag may replace an earlier one.
func parse(parser *kong.Kong, args []string) (*kong.Context, error) {
	parsed, err := parser.Parse(args)
	if err != nil {
		return nil, err
	}
	return parsed, checkRepeatedFlags(parsed, args)
}

// checkRepeatedFlags refuses two values for one setting. A map, or a list with the tag keyed,
// has a setting for each NAME of NAME=VALUE.
func checkRepeatedFlags(parsed *kong.Context, args []string) error {
	type setting struct{ flag, key string }
	given := map[setting]string{}
	for _, step := range parsed.Path {
		typed := args[:len(args)-len(step.Remainder())]
		args = args[len(typed):]
		flag := step.Flag
		if flag == nil || len(typed) == 0 || addsUp(flag) {
			continue
		}
		one, value := setting{flag: flag.Name}, valueIn(typed)
		if flag.IsCumulative() {
			one.key, _, _ = strings.Cut(value, "=")
		}
		if earlier, again := given[one]; again && earlier != value {
			// The values stay out of the message, since they may be secrets.
			return fmt.Errorf("%s is given twice, with different values; keep one", strings.TrimSpace("--"+one.flag+" "+one.key))
		}
		given[one] = value
	}
	return nil
}

// addsUp reports a flag that keeps every value: a plain list, or a type that gathers its own.
func addsUp(flag *kong.Flag) bool {
	_, gathers := flag.Target.Addr().Interface().(kong.MapperValue)
	return gathers || flag.IsSlice() && !flag.Tag.Has("keyed")
}

// valueIn reads --flag VALUE, --flag=VALUE or a switch.
func valueIn(typed []string) string {
	if len(typed) > 1 {
		return typed[len(typed)-1]
	} else if _, value, attached := strings.Cut(typed[0], "="); attached {
		return value
	}
	return "true"
}
