package main

import "github.com/spf13/cobra"

func (in *invocation) analyzeCommand() *cobra.Command { return &cobra.Command{Use: "analyze"} }
