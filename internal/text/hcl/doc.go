// Package hcl reads and writes the literals of HCL, the language of Terraform.
//
// [Read] gives the same tree as for the matching YAML, so that the parsers above
// it need not know HCL. With "tolerations" as the name of a list,
//
//	toleration {
//	  key                = "gpu"
//	  toleration_seconds = 60
//	}
//	node_selector = { disk = "ssd" }
//
// reads as
//
//	tolerations:
//	- {key: gpu, toleration_seconds: 60}
//	node_selector: {disk: ssd}
//
// Only the encoders and the type conversions are evaluated. A variable, an operator,
// a loop, an interpolation or any other function is an error, which says what to give instead.
//
// [Recognise] tells HCL from the other notations. [Body] and [Expression] write it.
package hcl
