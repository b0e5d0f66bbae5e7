// Package fleet answers questions about a whole cluster.
package fleet
