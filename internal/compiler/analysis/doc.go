// Package analysis answers questions about a function of the IR, and changes nothing.
package analysis
