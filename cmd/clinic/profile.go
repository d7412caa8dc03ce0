package main

import "github.com/spf13/cobra"

func (in *invocation) profileCommand() *cobra.Command { return &cobra.Command{Use: "profile"} }
