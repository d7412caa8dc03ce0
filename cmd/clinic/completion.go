package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clinic/internal/core/device"
	"clinic/internal/core/options"
)

// completeFlags tells a shell what may follow each of a command's flags.
func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		_ = cmd.RegisterFlagCompletionFunc(f.Name, completion(f)) // it fails only for an unknown flag, or a second time
	})
}

func completion(f *pflag.Flag) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
		switch argument, _ := pflag.UnquoteUsage(f); {
		case f.Name == "device":
			return device.Presets(), cobra.ShellCompDirectiveDefault
		case argument == "FILE" || argument == "LIBRARY":
			return nil, cobra.ShellCompDirectiveDefault
		case argument == "DIR":
			return nil, cobra.ShellCompDirectiveFilterDirs
		}
		earlier := typed[:strings.LastIndex(typed, ",")+1] // the items of a list that are complete
		for _, choice := range options.Choices[f.Name] {
			words = append(words, earlier+choice)
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
